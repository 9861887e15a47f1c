"""A match before it is played, and after."""

from typing import NamedTuple

from arena.referee.players import Bot
from arena.sandbox.clock import Timing
from arena.sandbox.limits import Fault

# A record's outcome is the winner's seat, 0 or 1, or one of these.
DRAW = 2
VOID = 3  # both bots were at fault
NO_ROUND = 0  # a ladder has no rounds
GUEST = -1  # the number of a player that is no entry of the run


class Fixture(NamedTuple):
    """A match to be played. A seat with no bot is a guest's."""

    match: int
    game: int  # its place among the run's games
    round: int
    deal: str
    bots: tuple[Bot | None, Bot | None]
    seeds: tuple[int, int]

    @property
    def players(self) -> tuple[int, int]:
        first, second = self.bots
        return first.number if first else GUEST, second.number if second else GUEST


class Hand(NamedTuple):
    text: str  # its moves with tabs between them, which travel far more quickly than a list
    scores: tuple[int, int]

    @property
    def moves(self) -> list[str]:
        return self.text.split("\t") if self.text else []


class Record(NamedTuple):
    """A match that is over. Players are known by their places among the run's entries."""

    match: int
    game: int
    round: int
    deal: str
    players: tuple[int, int]
    hands: list[Hand]  # those that began
    faults: dict[int, Fault]  # by seat
    timings: tuple[Timing | None, Timing | None] = (None, None)

    @property
    def outcome(self) -> int:
        if self.faults:
            return VOID if len(self.faults) == 2 else 1 - next(iter(self.faults))
        first, second = self.totals()
        return 0 if first > second else 1 if first < second else DRAW

    @property
    def first_fault(self) -> Fault | None:
        return next(iter(self.faults.values()), None)

    def totals(self) -> tuple[int, int]:
        """Each player's points over both hands."""
        first = second = 0
        for hand in self.hands:
            first, second = first + hand.scores[0], second + hand.scores[1]
        return first, second

    def half_points(self, bot: int) -> int | None:
        """2 for a win, 1 for a draw and 0 for a loss; None if the match is not rated."""
        outcome = self.outcome
        if outcome == VOID:
            return None
        return 1 if outcome == DRAW else 2 * (self.players[outcome] == bot)

    def margin(self, bot: int) -> float | None:
        """Its total less its opponent's; None after a forfeit."""
        first, second = self.totals()
        return None if self.faults else first - second if self.players[0] == bot else second - first

    def all_moves(self) -> list[str]:
        return [move for hand in self.hands for move in hand.moves]


def unplayed(fixture: Fixture, faults: dict[int, Fault]) -> Record:
    """A match that was lost before its first move."""
    match, game, round_, deal, *_ = fixture
    return Record(match, game, round_, deal, fixture.players, [], faults)
