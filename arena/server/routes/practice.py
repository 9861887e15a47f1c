"""A visitor plays a house bot. The browser holds the moves, so the server keeps nothing."""

from random import Random
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse, Response

from arena.contest.pages.views import rules_view
from arena.games.display import display_of
from arena.games.interface import State, carry_on, match_totals, play_through
from arena.games.registry import import_target, load_game
from arena.referee.record import NO_ROUND, Hand, Record
from arena.report.analysis.named_match import NamedMatch
from arena.report.html.frames import plain_replay_of
from arena.server.visit import Viewer

router = APIRouter(include_in_schema=False)
# Arena's own code, and quick, so these alone may play inside the web process.
HouseBot = Literal["random", "greedy", "minimax"]


@router.get("/play")
def play(visit: Viewer) -> Response:
    return visit.page("play.html", **rules_view(visit.contest))


@router.get("/play/turn")
def turn(
    visit: Viewer,
    bot: HouseBot = "greedy",
    deal: Annotated[int, Query(ge=0, lt=2**53)] = 0,
    moves: Annotated[list[str], Query(max_length=1000)] = [],  # noqa: B006 (FastAPI copies it)
) -> Response:
    """The match after these moves and the bot's replies. The visitor is player 0."""
    game = load_game(visit.contest.settings.game)
    text, played = game.random_deal(Random(deal)), list(moves)
    choose: Any = import_target(f"arena_house.{bot}:play")
    with visit.site.heavy_work():
        state = carry_on(play_through(game.start(text), played))
        while not state.is_over and state.player == 1:
            played.append(str(move := choose(state)))
            state = carry_on(state.apply(move))
        record = Record(0, 0, NO_ROUND, text, (0, 1), [Hand("\t".join(played), (0, 0))], {})
        replay = plain_replay_of(NamedMatch(game.name, ["you", bot], record))
    return JSONResponse(
        {
            "players": replay["players"],
            "frames": replay["frames"],
            "moves": played,
            "legal": [_choice(state, move) for move in state.legal_moves],
            "result": _result(state, bot) if state.is_over else None,
        }
    )


def _choice(state: State, move: object) -> dict[str, Any]:
    display = display_of(state.game)
    reason, after = display.explain(state, move), display.frame(state.apply(move))
    return {"move": str(move), "why": reason.words, "from": reason.places, "at": after.get("at")}


def _result(state: State, bot: str) -> str:
    own, theirs = match_totals(state)
    verdict = (
        "You win" if own > theirs else f"You lose to {bot}" if own < theirs else "It is a draw"
    )
    return f"{verdict}, {own} to {theirs}."
