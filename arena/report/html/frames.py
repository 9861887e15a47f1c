"""A match as frames for the page to draw. The page knows no rule."""

from collections.abc import Sequence
from operator import add
from typing import Any

from arena.errors import ArenaError, GameError
from arena.games.board import INVOLVED, Board, Marks, Part, Piece, label
from arena.games.display import Display, as_written, display_of, scores_seen
from arena.games.interface import Game, State, carry_on, find_move, is_forced, traits_of
from arena.games.registry import load_game
from arena.report import sentences
from arena.report.analysis.judge import Reviewer, annotated_moves
from arena.report.analysis.mistakes import can_be_judged
from arena.report.analysis.named_match import NamedMatch, place_of, why_no_boards
from arena.store.logs import WHOLE_MATCH

Frame = dict[str, Any]
_UNJUDGED = " This match was not judged here, so no mistake is marked. arena replay marks them."
# Not the game's own words, which could hold a secret.
_NOT_DRAWN = [label("The game failed to draw this board. arena check-game looks for the cause.")]


class Shapes:
    """Each piece and each part of a page's boards, once. A frame gives their numbers in `items`."""

    def __init__(self) -> None:
        self.items: list[object] = []
        self._numbers: dict[tuple[object, ...], int] = {}
        # Games reuse their pieces, and an id is far quicker to look up than a piece is to hash.
        self._by_id: dict[int, int] = {}
        self._kept: list[Piece] = []  # so that no other object takes one of those ids

    def of_part(self, part: Part) -> int:
        """Its form's number, and then its pieces'."""
        pieces = [*map(self._by_id.get, map(id, part.places))]
        if None in pieces:
            pieces = [
                number or self._of_piece(each)
                for number, each in zip(pieces, part.places, strict=True)
            ]
        return self.of_value((self.of_value(part[1:]), *pieces))

    def of_value(self, value: tuple[object, ...]) -> int:
        number = self._numbers.setdefault(value, len(self.items))
        if number == len(self.items):
            self.items.append(value)
        return number

    def _of_piece(self, piece: Piece) -> int:
        if id(piece) not in self._by_id:
            fields = *piece[:4], int(piece.hidden), *map(self._of_piece, piece.pile)
            self._by_id[id(piece)] = self.of_value(fields)
            self._kept.append(piece)
        return self._by_id[id(piece)]


class Camera:
    """Makes the frames of one position after another, for a player or else for an onlooker."""

    def __init__(self, game: Game, shapes: Shapes, viewer: int | None = None) -> None:
        self._display, self._shapes, self._viewer = display_of(game), shapes, viewer
        self._is_blind = viewer is not None and traits_of(game).secrets
        self.board: Board = []  # the latest
        self._numbers: list[int] = []  # of its parts

    def frame(self, state: State, causes: Sequence[int] = ()) -> Frame:
        """`causes` are the places, in the board's first part, that made the last move legal."""
        frame: Frame = {"hand": state.hand_number}
        if scores := scores_seen(state, self._viewer):
            frame["scores"] = scores
        if state.hand_number > 1:
            frame["earlier"] = state.earlier_scores
        if not state.is_over and (not self._is_blind or state.player == self._viewer):
            frame["next"] = state.player
        return frame | self.picture(state, causes)

    def picture(self, state: State, causes: Sequence[int] = ()) -> Frame:
        earlier = self.board if state.history else []
        try:
            self.board = self._display.board(state, self._viewer)
        except GameError:
            self.board = _NOT_DRAWN
        marks: Marks = {(0, place): INVOLVED for place in causes}
        self._numbers = [
            self._numbers[at]
            if at < len(earlier) and part is earlier[at]
            else self._shapes.of_part(part)
            for at, part in enumerate(self.board)
        ]
        picture: Frame = {"board": self._numbers}
        for spot, mark in (marks | self._display.marks(state, self.board, earlier)).items():
            picture.setdefault(mark, []).extend(spot)
        return picture


def choice_of(state: State, move: object, board: Board) -> Frame:
    """A legal move: the places that it touches, and those that make it legal."""
    display = display_of(state.game)
    places, words = display.explain(state, move)
    return {
        "move": str(move),
        "name": display.name_of(state, move),
        "why": words,
        "involved": [each for place in places for each in (0, place)],
        "played": [each for spot in display.touched(state, move, board) for each in spot],
    }


def replay_of(
    match: NamedMatch, review: Reviewer | None, shapes: Shapes | None = None
) -> dict[str, Any]:
    """It has its own shapes, unless it is given those that a page's replays share."""
    record, own = match.record, shapes or Shapes()
    legend: tuple[object, ...] = ()
    if reason := why_no_boards(match):
        frames = _moves_alone(match, reason, own)
    else:
        frames = _frames(match, review, own)
        legend = display_of(load_game(match.game)).page_legend
    frames[0] = _with_prints(frames[0], match, WHOLE_MATCH, WHOLE_MATCH)
    return {
        "match": record.match,
        "game": match.game,
        "round": record.round,
        "players": match.labels,
        "result": " ".join(sentences.match_result(record, match.labels)),
        "frames": frames,
        "legend": own.of_value(legend),
    } | ({} if shapes else {"shapes": own.items})


def unjudged_replay_of(match: NamedMatch, shapes: Shapes | None = None) -> dict[str, Any]:
    """It says so, lest a match with no marks be taken for one with no mistakes."""
    replay = replay_of(match, None, shapes)
    if match.record.hands and not why_no_boards(match) and can_be_judged(load_game(match.game)):
        replay["frames"][0]["remarks"] += _UNJUDGED
    return replay


def key_of(game: str) -> list[tuple[str, str]]:
    """Empty for a game that is not at hand."""
    try:
        return list(display_of(load_game(game)).key().items())
    except ArenaError:
        return []


def told(display: Display[Any], before: State, after: State) -> Frame:
    """Who made which move."""
    name = display.name_of(before, after.history[-1])
    frame: Frame = {"by": before.player, "move": name}
    return frame | {"forced": True} if is_forced(before) else frame


def _frames(match: NamedMatch, review: Reviewer | None, shapes: Shapes) -> list[Frame]:
    game, names, record = load_game(match.game), match.labels, match.record
    camera, display = Camera(game, shapes), display_of(game)
    seats = [Camera(game, shapes, each) for each in range(len(names) * traits_of(game).secrets)]

    def shot(state: State, causes: Sequence[int] = ()) -> Frame:
        frame = camera.frame(state, causes)
        return frame | {"views": [seat.picture(state) for seat in seats]} if seats else frame

    state, frames = None, []
    for step in annotated_moves(game, record, names, review):
        if not step.before.history:
            remarks = f"{display.opening(step.before, names)} {step.judging}".rstrip()
            frames.append(shot(step.before) | {"remarks": remarks})
        state = step.after
        frame = shot(state, step.reason.places) | told(display, step.before, state)
        if step.reason.words:
            frame["why"] = step.reason.words
        if step.remarks:
            frame["remarks"] = " ".join(step.remarks)
        if step.mistake:
            better = find_move(step.before.legal_moves, step.mistake.better)
            frame["mistake"] = step.mistake.words
            frame["better"] = choice_of(step.before, better, camera.board)["played"]
        frames.append(
            _with_prints(frame, match, *place_of(step.before), max(step.before.player, 0))
        )
        if state.is_over and state.hand_number < len(names):  # where hands have their own ends
            frames[-1] = _with_prints(frames[-1], match, *place_of(state))
    # A match that stops before a hand's first move still has that position to show.
    last = carry_on(state or game.start(record.deal))
    if last is not state:
        frames.append(shot(last) | {"remarks": display.opening(last, names)})
    frames[-1] = _with_prints(frames[-1], match, *place_of(last), max(last.player, 0))
    return frames


def _moves_alone(match: NamedMatch, reason: str, shapes: Shapes) -> list[Frame]:
    """A frame for each hand, since only the game knows who made each move."""
    frames: list[Frame] = []
    earlier: tuple[Any, ...] = (0,) * len(match.names)
    for number, hand in enumerate(match.record.hands, 1):
        moves = as_written(f"The moves of hand {number}:\n\n{', '.join(hand.moves)}")
        board = [shapes.of_part(moves._replace(look="flowing"))]
        frame = {"hand": number, "scores": hand.scores, "board": board, "remarks": reason}
        frames.append(frame | ({"earlier": earlier} if frames else {}))
        earlier = tuple(map(add, earlier, hand.scores))
    return frames or [{"hand": 1, "scores": earlier, "board": [], "remarks": reason}]


def _with_prints(frame: Frame, match: NamedMatch, hand: int, move: int, mover: int = 0) -> Frame:
    if not match.prints:
        return frame
    printed = [*frame.get("printed", ()), *match.printed(hand, move, mover)]
    return frame | {"printed": printed} if printed else frame
