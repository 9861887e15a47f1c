"""One match with all that is needed to show it, and the hand or move that is asked for."""

import contextlib
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from arena.errors import ArenaError, GameError, UsageError
from arena.games.interface import State, carry_on
from arena.games.registry import base_name, is_file, is_openspiel, load_game
from arena.pairing.seeds import load_seed, match_seeds
from arena.referee.journal import Printed
from arena.referee.match import follows_the_rules
from arena.referee.record import Record
from arena.report.analysis.judge import stored_turns
from arena.store.database import Database
from arena.store.logs import read_print_log
from arena.text import count


class Dice(NamedTuple):
    """What one seat's random numbers started from, and its time: enough to play as it did."""

    seat: int
    load_seed: int
    match_seed: int
    move_time: float


def told_apart(names: list[str]) -> list[str]:
    """For showing a bot that has several places, as in random and random (2)."""
    repeats = [names[:place].count(name) for place, name in enumerate(names)]
    return [f"{name} ({n + 1})" if n else name for name, n in zip(names, repeats, strict=True)]


class NamedMatch(NamedTuple):
    game: str
    names: list[str]  # by seat
    record: Record
    prints: Mapping[int, list[Printed]] = MappingProxyType({})  # of the seats that may be seen
    params: tuple[str, ...] = ("", "")  # by seat, the values that were set, as in an Entry
    versions: tuple[int, ...] = ()  # by seat, in a team's file of a ladder's matches

    @property
    def labels(self) -> list[str]:
        return told_apart(self.names)

    def printed(self, hand: int, move: int, mover: int = 0) -> list[tuple[str, str]]:
        """Who printed what, when asked for this move. A bot has one log for all of its seats."""
        seats = {name: self.names.index(name) for name in self.names} | {self.names[mover]: mover}
        return [
            (self.labels[seat], each.text.rstrip())
            for seat, prints in self.prints.items()
            for each in prints
            if (each.hand, each.move) == (hand, move) and each.text.strip()
            if seat == seats[self.names[seat]]
        ]


def named(database: Database, record: Record) -> NamedMatch:
    entries = [database.entries[bot] for bot in record.players]
    game, params = database.settings.games[record.game], tuple(each.params for each in entries)
    return NamedMatch(game, [each.name for each in entries], record, params=params)


def with_prints(database: Database, match: NamedMatch) -> NamedMatch:
    """Of both seats, so it is for the run's owner alone."""
    logs = (read_print_log(database.folder, database.entries[bot]) for bot in match.record.players)
    return match._replace(
        prints={seat: log.of(match.record.match) for seat, log in enumerate(logs)}
    )


def dice_of(database: Database, record: Record, seat: int) -> Dice:
    settings, (game, names, *_) = database.settings, named(database, record)
    in_match = match_seeds(settings.seed, game, record.round, *names)[seat]
    return Dice(seat, load_seed(settings.seed, names[seat]), in_match, settings.limits.move_time)


class Place(NamedTuple):
    """Hands and moves count from 1. None stands for all of them."""

    hand: int | None = None
    move: int | None = None

    def holds(self, state: State) -> bool:
        """Whether the move to be chosen in this state is one of those meant."""
        hand, move = place_of(state)
        return self.hand in (None, hand) and self.move in (None, move)


WHOLE = Place()


def place_of(state: State) -> tuple[int, int]:
    """The hand, and the number of the move to be chosen."""
    return state.hand_number, len(state.history) + 1


def why_no_boards(match: NamedMatch) -> str:
    """Empty if its game is at hand. Otherwise, a replay can give only the moves and the scores."""
    try:
        load_game(match.game)
    except ArenaError as error:
        way_out = str(error)
        if is_file(match.game) and isinstance(error, UsageError):
            file = base_name(match.game)
            way_out = f"For boards, give arena replay or arena report its file: --game {file}"
        return f"Only the moves and the scores can be shown without the game. {way_out}"
    maker = "OpenSpiel" if is_openspiel(match.game) else "the game's file" * is_file(match.game)
    with contextlib.suppress(GameError):  # a contest keeps its matches when the rules change
        if not maker or follows_the_rules(load_game(match.game), match.record):
            return ""
    return (
        "Only the moves and the scores can be shown, since this was played with another version "
        f"of {maker}."
    )


def find_viewer(match: NamedMatch, name: str | None) -> int | None:
    """The place of the player whose view is asked for."""
    if name is not None and name not in match.labels:
        players = ", ".join(f"'{label}'" for label in match.labels)
        raise UsageError(f"--view takes a player of match {match.record.match}: {players}.")
    if name is not None and (reason := why_no_boards(match)):
        raise UsageError(f"--view needs the game. {reason}")
    return None if name is None else match.labels.index(name)


def last_state(match: NamedMatch) -> State:
    """At the match's end, or where a bot forfeited."""
    game = load_game(match.game)
    played = [after for _, after in stored_turns(game, match.record)]
    return carry_on(played[-1] if played else game.start(match.record.deal))


def find_place(match: NamedMatch, hand: int | None, move: int | None) -> Place:
    if hand is None and move is None:
        return WHOLE
    hand, record = 1 if hand is None else hand, match.record
    if not 1 <= hand <= len(record.hands):
        had = count(len(record.hands), "hand")
        raise UsageError(f"Match {record.match} had {had}, so it has no --hand {hand}.")
    # The turn on which a bot forfeited is a position too.
    moves = len(record.hands[hand - 1].moves) + bool(record.faults and hand == len(record.hands))
    if move is not None and not 1 <= move <= moves:
        raise UsageError(
            f"Hand {hand} of match {record.match} had {count(moves, 'move')}, counted from 1, "
            f"so it has no --move {move}."
        )
    return Place(hand, move)
