"""A match before it is played, and after."""

from random import Random
from typing import Any, NamedTuple

from arena.referee.players import Bot
from arena.sandbox.clock import Timing
from arena.sandbox.limits import Fault

# How two players' totals compare: 0 if the first won, 1 if the second did, or one of these.
DRAW = 2
VOID = 3  # they are not compared: both were at fault, or a third player was
NO_ROUND = 0  # a ladder has no rounds
GUEST = -1  # the number of a player that is no entry of the run


class Fixture(NamedTuple):
    """A match to be played. A place with no bot is a guest's, and a bot may have several."""

    match: int
    game: int  # its place among the run's games
    round: int
    deal: str
    bots: tuple[Bot | None, ...]
    seeds: tuple[int, ...]

    @property
    def players(self) -> tuple[int, ...]:
        return tuple([bot.number if bot else GUEST for bot in self.bots])


class Hand(NamedTuple):
    text: str  # its moves with tabs between them, which travel far more quickly than a list
    scores: tuple[Any, ...]  # in the order of the players

    @property
    def moves(self) -> list[str]:
        return self.text.split("\t") if self.text else []


class Record(NamedTuple):
    """A match that is over. Players are known by their places among the run's entries."""

    match: int
    game: int
    round: int
    deal: str
    players: tuple[int, ...]
    hands: list[Hand]  # those that began
    faults: dict[int, Fault]  # by place among the players
    timings: tuple[Timing | None, ...] = (None, None)

    @property
    def outcome(self) -> int:
        """Of a match of two."""
        return self.compare(0, 1)

    @property
    def winner(self) -> int | None:
        """The place of the player who beat every other, if one did."""
        if self.faults:
            sound = [place for place in range(len(self.players)) if place not in self.faults]
            return sound[0] if len(sound) == 1 else None
        totals = self.totals()
        return totals.index(max(totals)) if totals.count(max(totals)) == 1 else None

    def compare(self, first: int, second: int) -> int:
        """Two places. Whoever forfeits loses to every other, and the others are not compared."""
        if self.faults:
            is_first, is_second = first in self.faults, second in self.faults
            return VOID if is_first == is_second else int(is_first)
        totals = self.totals()
        return (
            0 if totals[first] > totals[second] else 1 if totals[first] < totals[second] else DRAW
        )

    @property
    def first_fault(self) -> Fault | None:
        return next(iter(self.faults.values()), None)

    def totals(self) -> tuple[Any, ...]:
        """Each player's points over all the hands."""
        if len(self.players) > 2:  # fractions that are added in another order must still be level
            return tuple(
                round(sum(hand.scores[place] for hand in self.hands), 9)
                for place in range(len(self.players))
            )
        first = second = 0
        for hand in self.hands:
            first, second = first + hand.scores[0], second + hand.scores[1]
        return first, second

    def half_points(self, bot: int) -> int | None:
        """In a match of two: 2 for a win, 1 for a draw and 0 for a loss; None if it is void."""
        outcome = self.outcome
        if outcome == VOID:
            return None
        return 1 if outcome == DRAW else 2 * (self.players[outcome] == bot)

    def margin(self, bot: int) -> float | None:
        """In a match of two, its total less its opponent's; None after a forfeit."""
        first, second = self.totals()
        return None if self.faults else first - second if self.players[0] == bot else second - first

    def all_moves(self) -> list[str]:
        return [move for hand in self.hands for move in hand.moves]


def hand_seed(match_seed: int, hand_number: int) -> int:
    """For the dice of a process that plays one hand alone."""
    return Random(f"{match_seed} {hand_number}").getrandbits(64)


def unplayed(fixture: Fixture, faults: dict[int, Fault]) -> Record:
    """A match that was lost before its first move."""
    match, game, round_, deal, *_ = fixture
    return Record(
        match, game, round_, deal, fixture.players, [], faults, (None,) * len(fixture.bots)
    )
