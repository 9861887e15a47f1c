"""Still boards, for `pictures.js` to draw: a game's set-up, a worked move, a match's end."""

from collections.abc import Hashable
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, cast

from arena.errors import ArenaError
from arena.games.display import display_of
from arena.games.interface import Game, State, is_forced, traits_of
from arena.report.analysis.judge import Step
from arena.report.analysis.named_match import NamedMatch, last_state, why_no_boards
from arena.report.html.frames import Camera, Shapes, choice_of

Picture = dict[str, Any]
_NAMES = [f"Player {number}" for number in range(1, 9)]
_SAMPLED_MOVES, _MOST_NAMES = 1000, 400
_latest: dict[object, Picture | None] = {}


class Lesson(NamedTuple):
    pictures: list[tuple[str, Picture]]  # each with its caption
    move_names: dict[Any, str]  # of the moves that were met, if they have one that never changes


def last_picture(match: NamedMatch) -> Picture | None:
    """The latest is kept, since a front page asks for it again and again."""
    key = match.game, match.record.deal, *match.record.hands, *match.labels
    if key not in _latest:
        _latest.clear()
        is_shown = match.record.hands and not why_no_boards(match)
        _latest[key] = _picture(last_state(match), match.labels) if is_shown else None
    return _latest.get(key)


def lesson_for(game: Game) -> Lesson:
    return _lesson_for(cast(Hashable, game))


@lru_cache(maxsize=8)
def _lesson_for(game: Any) -> Lesson:
    """From hands that are played at random, and are the same each time."""
    rng, steps = Random(1), list[Step]()
    try:
        first = hand = _random_hand(game, rng)
        while hand and len(steps := steps + hand) < _SAMPLED_MOVES and _has_names(first):
            hand = _random_hand(game, rng)
        return Lesson(_worked_move(first) if first else [], _names_in(steps))
    except ArenaError:  # the game's own failure, which its organiser hears of from the ladder
        return Lesson([], {})


def _random_hand(game: Game, rng: Random) -> list[Step]:
    """The players' own moves."""
    state: Any = game.start(game.random_deal(rng))
    steps: list[Step] = []
    while not state.is_over and len(steps) < _SAMPLED_MOVES:
        if is_forced(state):
            state = state.apply(state.forced_move())
        else:
            steps.append((state, state := state.apply(rng.choice(state.legal_moves))))
    return steps


def _has_names(steps: list[Step]) -> bool:
    return hasattr(getattr(steps[0][0], "position", None), "move_name")


def _names_in(steps: list[Step]) -> dict[Any, str]:
    names: dict[Any, set[str]] = {}
    for state, _ in steps if steps and _has_names(steps) else ():
        for move in state.legal_moves:
            names.setdefault(move, set()).add(display_of(state.game).name_of(state, move))
        if len(names) > _MOST_NAMES:
            return {}
    ordered = sorted(names, key=lambda move: (len(str(move)), str(move)))
    return {move: min(names[move]) for move in ordered if len(names[move]) == 1}


def _worked_move(steps: list[Step]) -> list[tuple[str, Picture]]:
    early = steps[2:8] or steps[-1:]
    before, after = next((each for each in early if each[0].scores != each[1].scores), early[0])
    game, move, name = before.game, after.history[-1], _NAMES[before.player]
    viewer = before.player if traits_of(game).secrets else None
    names, seen = _NAMES[: traits_of(game).seats], f", as {name} sees it" * (viewer is not None)
    choice = choice_of(before, move, display_of(game).board(before, viewer))
    marks = {key: choice[key] for key in ("played", "involved")}
    why = f": {choice['why']}" * bool(choice["why"])
    return [
        (f"The set-up{seen}.", _picture(steps[0][0], names, viewer)),
        (
            f"Later, {name} plays {choice['name']}{why}.",
            _picture(before, names, viewer, marks=marks),
        ),
        ("After that move.", _picture(after, names, viewer, before)),
    ]


def _picture(
    state: State,
    names: list[str],
    viewer: int | None = None,
    before: State | None = None,
    marks: dict[str, Any] | None = None,
) -> Picture:
    camera = Camera(state.game, shapes := Shapes(), viewer)
    if before:
        camera.picture(before)  # so that the move's changes are marked
    frame = camera.frame(state) | (marks or {})
    return {"players": names, "shapes": shapes.items, "frame": frame}
