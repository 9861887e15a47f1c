"""How a rule set and a match look to people, as plain text and data for a terminal or a page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from arena.errors import IllegalMove
from arena.games.board import Board, Marks, Part, Spot
from arena.games.interface import (
    Game,
    Reason,
    State,
    find_move,
    is_forced,
    is_in_one_file,
    match_totals,
    reason_for,
    traits_of,
)
from arena.text import printable

StateT = TypeVar("StateT", bound=State)


class Span(NamedTuple):
    """A piece of a line, and how it should stand out: a style such as "dim" or "bold red"."""

    text: str
    style: str = ""


Line = list[Span]
Key = dict[str, str]  # each term, and what it means


OUTLINES = "Outlines", "Solid is the card just played. Dashed cards made the move legal."


def as_written(text: str) -> Part:
    return Part(text=printable(text.expandtabs(), keep="\n"))


def points(score: float) -> str:
    """A score, without the noise that adding fractions leaves."""
    return str(score) if isinstance(score, int) else f"{round(score, 6) + 0:.12g}"


def protocol_line(keyword: str, fields: Iterable[object]) -> str:
    return "\t".join([keyword, *map(str, fields)]) + "\n"


class Display(Generic[StateT]):
    """Serves any rule set, from its docstring and its states' text. Each family has a subclass.

    No sentence has a player's name as its subject, so that "you" fits as well as a bot's name.
    """

    starter = "any"  # the template that `arena new` writes
    legend = ""  # explains the marks in a terminal's drawing
    page_legend: tuple[tuple[str, str], ...] = ()  # and those in a page's
    fits_one_line = False  # whether the board's first part is all that a replay need show of it

    def __init__(self, game: Game) -> None:
        self.game = game

    def key(self) -> Key:
        """The rules and the notation, in brief."""
        rules = printable(" ".join((self.game.__doc__ or "").split()))
        match = "Two hands on one deal, and each player opens one. The higher total wins."
        return ({"Rules": rules} if rules else {}) | {"A match": match}

    def opening(self, state: StateT, names: Sequence[str]) -> str:
        """How a hand begins."""
        again = " It starts afresh from the same deal." if state.hand_number == 2 else ""
        return f"Hand {state.hand_number} begins, with {names[state.player]} to move.{again}"

    def name_of(self, state: StateT, move: Any) -> str:
        """What people call a legal move."""
        return str(move)

    def spelled(self, state: StateT, move: Any) -> str:
        """Its text, with its name if that differs."""
        name = self.name_of(state, move)
        return name if name == str(move) else f"{move} ({name})"

    def find(self, state: StateT, typed: str) -> Any:
        """The legal move that a person means: by its text, its name, or its name's last word."""
        try:
            return find_move(state.legal_moves, self.read_move(typed))
        except IllegalMove:
            names = {move: self.name_of(state, move) for move in state.legal_moves}
            ending = re.compile(rf"(^|[ =:]){re.escape(typed)}$", re.IGNORECASE)
            exact = [move for move, name in names.items() if name == typed]
            if len(found := exact or [m for m, name in names.items() if ending.search(name)]) != 1:
                raise
            return found[0]

    def explain(self, state: StateT, move: Any) -> Reason:
        """Why a move is legal, and what it does."""
        return reason_for(state, move)

    def remarks(self, before: StateT, after: StateT, names: Sequence[str]) -> list[str]:
        """Why a turn is missed after this move, or why the hand ends."""
        if not after.is_over and after.player == before.player:
            return [f"The rules give {names[after.player]} the next move too."]
        return []

    def calls_for(self, state: StateT) -> str:
        """A sentence on what may be played now, for whoever has tried something else."""
        return ""

    def read_move(self, typed: str) -> str:
        """The text of the move that a person means."""
        return typed

    def read_deal(self, cards: list[str]) -> str | None:
        """The deal that these cards spell. None where only the game knows its notation."""
        return None

    def styled(self, text: str) -> Line:
        """Any text, with the cards in it picked out."""
        return [Span(text)]

    def board(self, state: StateT, viewer: int | None = None) -> Board:
        """As that player may see it, or else an onlooker. Its parts' seats are players."""
        return [as_written(str(state))]

    def marks(self, state: StateT, board: Board, earlier: Board) -> Marks:
        """Where the last move shows. `earlier` is the hand's board before it, or is empty."""
        return {}

    def touched(self, state: StateT, move: Any, board: Board) -> list[Spot]:
        """The places that a legal move touches."""
        return [
            (number, place)
            for number, part in enumerate(board)
            for place, found in enumerate(part.places)
            if part.is_touched(place, str(move))
            and (part.seat in (None, state.player) or str(move) in found.moves)
        ]

    def position_lines(self, state: StateT) -> str:
        """For a bot that speaks the line protocol, from the side of the player to move."""
        totals, own = match_totals(state), state.player
        return f"hand\t{state.hand_number}\nscores\t{totals[own]}\t{totals[1 - own]}\n"

    def turn_lines(self, state: StateT) -> str:
        """The position and the legal moves. A compiled state has this as `_turn_lines`."""
        return self.position_lines(state) + protocol_line("legal", state.legal_moves)


def display_of(game: Game) -> Display[Any]:
    """A built-in rule set names its own kind in `_display`."""
    if is_in_one_file(game):
        from arena.games.position_display import PositionDisplay

        return PositionDisplay(game)
    kind = getattr(game, "_display", None)
    return kind(game) if isinstance(kind, type) and issubclass(kind, Display) else Display(game)


class Comment(NamedTuple):
    before: State
    after: State
    reason: Reason
    remarks: list[str]  # sentences on what the move led to: a missed turn, or the hand's end


def is_hidden(before: State, viewer: int | None) -> bool:
    """Whether the move made here is kept from that player, who learns of it from its board."""
    is_blind = viewer is not None and traits_of(before.game).secrets
    return is_blind and (before.player != viewer or is_forced(before))


def scores_seen(state: State, viewer: int | None) -> tuple[Any, ...] | None:
    """None while they could tell that player a secret."""
    is_secret = viewer is not None and traits_of(state.game).secrets and not state.is_over
    return None if is_secret else state.scores


def commentary(turns: Iterable[tuple[State, State]], names: Sequence[str]) -> Iterator[Comment]:
    """Its remarks tell no secret."""
    display, gains = None, list[list[int]]()
    for before, after in turns:
        if display is None or not before.history:
            display, gains = display_of(before.game), [[] for _ in names]
        if not is_in_one_file(display.game):  # whose scores may be secret, or change at every move
            for own, old, new in zip(gains, before.scores, after.scores, strict=True):
                if new != old:
                    own.append(new - old)
        remarks = display.remarks(before, after, names)
        if after.is_over:
            remarks.append(f"Hand {after.hand_number} ends: {_sums(names, gains, after.scores)}.")
            if after.hand_number == len(names):
                hands = zip(after.earlier_scores, after.scores, strict=True)
                which, parts = ("Both", hands) if len(names) == 2 else ("All", [()] * len(names))
                remarks.append(f"{which} hands: {_sums(names, parts, match_totals(after))}.")
        yield Comment(before, after, display.explain(before, after.history[-1]), remarks)


def _sums(names: Sequence[str], parts: Iterable[Sequence[int]], totals: Sequence[int]) -> str:
    return ", ".join(
        f"{name} {_sum(own, total)}" for name, own, total in zip(names, parts, totals, strict=True)
    )


def _sum(parts: Sequence[int], total: int) -> str:
    if len(parts) < 2 or sum(parts) != total:
        return points(total)
    return "+".join(map(points, parts)).replace("+-", "-") + f"={points(total)}"
