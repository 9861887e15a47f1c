"""How a game in one file looks to people."""

import re
from collections.abc import Sequence
from inspect import cleandoc

from arena.errors import GameError
from arena.games.board import INVOLVED, PLAYED, Board, Marks, Part, label
from arena.games.display import Display, Key, as_written
from arena.games.interface import Reason, traits_of
from arena.games.position import Turn
from arena.games.views import turn_lines, view_of
from arena.text import one_line, printable

_SOFT_BREAK = re.compile(r"(?<=\S)\n *(?![\s|#]|[*-] |\d+\. )")  # where Markdown runs on
_MARKUP = re.compile(r"\A# .*\n+|^#+ |^[|: -]+\|\n|^\| | \|$|`|\*\*", re.MULTILINE)


class PositionDisplay(Display[Turn]):
    legend = "> is a cell that the last move changed, and ## or [?] is hidden."

    def key(self) -> Key:
        paragraphs = _SOFT_BREAK.sub(" ", cleandoc(self.game.__doc__ or ""))
        rules = printable(_MARKUP.sub("", paragraphs), keep="\n")
        match = "One hand for each seat, so each player has every seat once. The totals decide."
        return ({"Rules": rules} if rules else {}) | {"A match": match}

    def opening(self, state: Turn, names: Sequence[str]) -> str:
        seated = ", ".join(names[player] for player in _by_seat(state))
        return f"Hand {state.hand_number} begins. The seats, in order: {seated}."

    def name_of(self, state: Turn, move: object) -> str:
        return state.name_of(move)

    def explain(self, state: Turn, move: object) -> Reason:
        return Reason((), "")

    def remarks(self, before: Turn, after: Turn, names: Sequence[str]) -> list[str]:
        return []

    def turn_lines(self, state: Turn) -> str:
        return turn_lines(state)

    def board(self, state: Turn, viewer: int | None = None) -> Board:
        """A board that is only text speaks of seats, so each player's is shown beside it."""
        players = _by_seat(state)
        board = self._board(state, viewer, players)
        if any(part.places or part.label or part.seat is not None for part in board):
            return board
        return [*board, *(label(f"seat {n}")._replace(seat=each) for n, each in enumerate(players))]

    def _board(self, state: Turn, viewer: int | None, players: list[int]) -> Board:
        if hasattr(state.position, "board"):
            seat = None if viewer is None else state.seat_of(viewer)
            return state.game.asking(lambda: _parts(state.position.board(seat), players))
        if not traits_of(self.game).secrets or (state.is_over and viewer is None):
            return super().board(state)
        if viewer is not None:
            return [as_written(_view_in_words(state, viewer))]
        return [as_written(_view_in_words(state, each))._replace(seat=each) for each in players]

    def marks(self, state: Turn, board: Board, earlier: Board) -> Marks:
        """The cells that have changed. Those that the move does not name are only involved."""
        changed = [
            (number, place)
            for number, (now, then) in enumerate(zip(board, earlier, strict=False))
            if now.width and (now.width, len(now.places)) == (then.width, len(then.places))
            for place, (new, old) in enumerate(zip(now.places, then.places, strict=True))
            if new != old and new._replace(moves=old.moves) != old
        ]
        move = "" if traits_of(self.game).secrets or not state.history else str(state.history[-1])
        named = [at for at in changed if move and earlier[at[0]].is_touched(at[1], move)]
        return dict.fromkeys(changed, INVOLVED) | dict.fromkeys(named or changed, PLAYED)


def _by_seat(state: Turn) -> list[int]:
    return sorted(range(len(state.earlier_scores)), key=state.seat_of)


def _parts(drawn: object, players: list[int]) -> Board:
    """What the author's `board` returned, with each seat changed for its player."""
    listed = [drawn] if isinstance(drawn, Part | str) else drawn
    if not isinstance(listed, list | tuple) or not all(isinstance(p, Part | str) for p in listed):
        raise TypeError(
            "board must return a part, such as arena.grid(...), or a list of parts and text"
        )
    board = []
    for part in listed:
        if isinstance(part, str):
            part = as_written(part) if "\n" in part else label(part)
        if part.seat is not None:
            if part.seat not in range(len(players)):
                raise ValueError(f"a board's seat is from 0 to {len(players) - 1}, not {part.seat}")
            part = part._replace(seat=players[part.seat])
        board.append(part)
    return board


def _view_in_words(state: Turn, player: int) -> str:
    try:
        view = view_of(state, state.seat_of(player))
    except GameError:
        if state.is_over or (state.player == player and not state.is_forced):
            raise
        return ""  # no bot is given one now, so the game need not have one
    return "\n".join(f"{key}: {one_line(str(value), 2000)}" for key, value in view.items())
