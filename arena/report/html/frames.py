"""A match as frames for the page to draw. The page knows no rule."""

from collections.abc import Sequence
from typing import Any

from arena.games.display import display_of
from arena.games.interface import State, carry_on
from arena.games.registry import load_game
from arena.report import sentences
from arena.report.analysis.judge import Judge, Mistake, annotated_moves
from arena.report.analysis.mistakes import Blunder, can_be_judged
from arena.report.analysis.named_match import NamedMatch, place_of
from arena.store.logs import WHOLE_MATCH

_UNSOLVED = (
    " Not every mistake in this match is marked here; arena replay marks all that can be judged."
)


def replay_of(match: NamedMatch, judge: Judge | None = None) -> dict[str, Any]:
    """With every mistake marked. One judge saves work over many matches of a rule set."""
    return _replay(match, judge or Judge(), {})


def plain_replay_of(match: NamedMatch) -> dict[str, Any]:
    """With no mistake marked. The match need not be over."""
    return _replay(match, None, {})


def quick_replay_of(match: NamedMatch, known: Sequence[Blunder]) -> dict[str, Any]:
    """With no solving: only the mistakes that are already known are marked."""
    mistakes = {
        (blunder.hand, blunder.move_number): Mistake(blunder.cost, blunder.better)
        for blunder in known
        if blunder.match == match.record.match
    }
    replay = _replay(match, None, mistakes)
    if match.record.hands and can_be_judged(load_game(replay["game"])):
        replay["frames"][0]["remarks"] += _UNSOLVED
    return replay


def _replay(
    match: NamedMatch, judge: Judge | None, known: dict[tuple[int, int], Mistake]
) -> dict[str, Any]:
    game, names, record = load_game(match.game), match.names, match.record
    state, frames = None, []
    for step in annotated_moves(game, record, names, judge):
        if not step.before.history:
            frames.append(_opening(step.before, names))
            frames[-1]["remarks"] = f"{frames[-1]['remarks']} {step.judging}".rstrip()
        state = step.after
        frame = _frame(state) | {"by": step.before.player, "move": str(step.move)}
        frame |= {"why": step.reason.words, "from": step.reason.places}
        if step.remarks:
            frame["remarks"] = " ".join(step.remarks)
        if mistake := step.mistake or known.get((state.hand_number, len(state.history))):
            frame["mistake"] = mistake.words
        frames.append(_with_prints(frame, match, *place_of(step.before)))
    # A match that stops before a hand's first move still has that position to show.
    last = carry_on(state or game.start(record.deal))
    if last is not state:
        frames.append(_opening(last, names))
    frames[0] = _with_prints(frames[0], match, WHOLE_MATCH, WHOLE_MATCH)
    frames[-1] = _with_prints(frames[-1], match, *place_of(last))
    return {
        "match": record.match,
        "game": game.name,
        "round": record.round,
        "players": names,
        "result": " ".join(sentences.match_result(record, names)),
        "frames": frames,
    }


def key_of(game: str) -> list[tuple[str, str]]:
    return list(display_of(load_game(game)).key().items())


def _with_prints(frame: dict[str, Any], match: NamedMatch, hand: int, move: int) -> dict[str, Any]:
    printed = [*frame.get("printed", ()), *match.printed(hand, move)]
    return frame | {"printed": printed} if printed else frame


def _opening(state: State, names: Sequence[str]) -> dict[str, Any]:
    return _frame(state) | {"remarks": display_of(state.game).opening(state, names)}


def _frame(state: State) -> dict[str, Any]:
    frame: dict[str, Any] = {"hand": state.hand_number, "scores": state.scores}
    if state.hand_number == 2:
        frame["earlier"] = state.earlier_scores
    if not state.is_over:
        frame["next"] = state.player
    return frame | display_of(state.game).frame(state)
