"""The pages that a visitor sees, the finale, play against a house bot, and signing in and out."""

import mimetypes
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse, Response
from markupsafe import Markup

from arena.authoring.starter import starter_source
from arena.contest.contest import Contest
from arena.contest.final.finals import Final, counting_final, published_final
from arena.contest.final.results import SHOWN_PLACES, kept_match
from arena.contest.game_file import offered_files
from arena.contest.ladder.matches import LAST
from arena.contest.ladder.standings import Standings
from arena.contest.pages import views
from arena.contest.pages.game import game_view
from arena.contest.pages.site import assets, render_page
from arena.contest.people.links import Holder, holder_of
from arena.contest.people.teams import all_teams
from arena.contest.uploads import Refusal
from arena.entries.house_bots import default_baselines
from arena.entries.languages import LANGUAGES, SUFFIXES
from arena.errors import GameError
from arena.games.registry import load_game
from arena.report.html.frames import key_of, plain_replay_of
from arena.sandbox.building.commands import TOOLCHAINS
from arena.sandbox.building.toolchains import is_installed
from arena.server.practice import Practice
from arena.server.visit import (
    API,
    NOT_FOUND,
    PACKAGE,
    Anyone,
    Form,
    SignedIn,
    Viewer,
    Visit,
    saving_as,
)

_STAGES_PLAYED = 2  # a knockout's last, whose deciding matches are shown
_PLACES_PLAYED = {1: "For first place", 3: "For third place"}
router = APIRouter(include_in_schema=False)
_MATCHES_SHOWN = 15


def finale_view(contest: Contest, final: Final) -> dict[str, Any]:
    assert final.results
    teams, ranking, bracket = all_teams(contest), final.results["ranking"], final.results["bracket"]
    slides: list[dict[str, Any]] = [{"kind": "title"}]

    def play(title: str, number: int | None) -> None:
        if match := kept_match(final, number or 0, teams):
            slides.append({"kind": "match", "title": title, "replay": plain_replay_of(match)})

    for at, stage in enumerate(bracket):
        slides.append({"kind": "stage", "stage": stage, "decided": False})
        for tie in stage["ties"] if at >= len(bracket) - _STAGES_PLAYED else ():
            play(stage["stage"], tie["match"])
        slides.append({"kind": "stage", "stage": stage, "decided": True})
    top = ranking[:SHOWN_PLACES]
    places = sorted({row["rank"] for row in top})
    for place, above in reversed([] if bracket else list(zip(places, [0, *places], strict=False))):
        # The match between two neighbours comes before either is named.
        if (title := _PLACES_PLAYED.get(above)) and place == above + 1:
            play(title, top[above - 1]["match"])
        slides.append({"kind": "places", "from": place})
    slides.append({"kind": "winner"})
    return {
        "final": final,
        "teams": teams,
        "top": top,
        "slides": slides,
        "is_knockout": bool(bracket),
    }


@router.get("/")
def standings(visit: Viewer) -> Response:
    with visit.site.in_turn:
        return visit.page("live_standings.html", table=_table(visit, visit.standings()))


@router.get("/teams/{slug}")
def team(visit: Viewer, slug: str, before: Annotated[int, Query(ge=1)] = LAST) -> Response:
    with visit.site.in_turn:
        found = visit.team_at(slug)
        matches = visit.matches(found, _MATCHES_SHOWN + 1, before)
        lines = [views.line_of(match, found) for match in matches[:_MATCHES_SHOWN]]
        has_more = len(matches) > _MATCHES_SHOWN
        older = (
            f"{visit.url.team(found)}?before={lines[-1].match.record.match}" if has_more else None
        )
        view = views.team_view(visit.contest, found, visit.standings())
        return visit.page("team.html", lines=lines, older=older, **view)


@router.get("/matches/{number}")
def match(visit: Viewer, number: int) -> Response:
    with visit.site.in_turn:
        found = visit.match(number)
        return visit.page("match.html", match=found, **views.match_view(found.named_with_prints))


@router.get("/rules")
def rules(visit: Viewer) -> Response:
    view = game_view(visit.contest.settings.game) | views.rules_view(visit.contest)
    return visit.page("server_rules.html", **view)


@router.get("/game/{name}")
def game_file(visit: Viewer, name: str) -> Response:
    if (source := offered_files(visit.contest.settings.game).get(name)) is None:
        raise Refusal(404, NOT_FOUND)
    return Response(source, headers={"Content-Disposition": "attachment"}, media_type="text/plain")


@router.get("/enter")
def enter(visit: Viewer) -> Response:
    others = [
        each
        for each in LANGUAGES.values()
        if all(map(is_installed, TOOLCHAINS[each.name].compilers))
    ]
    return visit.page(
        "server_enter.html", languages=others, **game_view(visit.contest.settings.game)
    )


@router.get("/starter.{suffix}")
def starter(visit: Viewer, suffix: str) -> Response:
    if f".{suffix}" not in (".py", *SUFFIXES):
        raise Refusal(404, NOT_FOUND)
    source = starter_source(f"mybot.{suffix}", visit.contest.settings.game)
    return Response(source, headers=saving_as(f"mybot.{suffix}"), media_type="text/plain")


@router.get("/final")
def final(visit: Viewer) -> Response:
    return visit.page("final.html", **views.final_view(visit.contest, _final_for(visit)))


@router.get("/final/matches/{number}")
def final_match(visit: Viewer, number: int) -> Response:
    if not (kept := kept_match(_final_for(visit), number, all_teams(visit.contest))):
        raise Refusal(404, NOT_FOUND)
    return visit.page("match.html", match=None, **views.match_view(kept))


@router.get("/finale")
def finale(visit: Viewer) -> Response:
    return visit.page("finale.html", **finale_view(visit.contest, _final_for(visit)))


@router.get("/join/{token}")
def join(visit: Anyone, token: str) -> Response:
    """It sends the browser on at once, so that the token stays in no address bar or referrer."""
    holder = _holder_of(visit, token)
    if visit.holder not in (None, holder):  # or their next upload would go to that team
        return visit.page("switch.html", other=holder, token=token)
    return _sign_in(visit, holder, token)


@router.post("/join/{token}")
def switch(visit: SignedIn, form: Form, token: str) -> Response:
    return _sign_in(visit, _holder_of(visit, token), token)


def _holder_of(visit: Visit, token: str) -> Holder:
    if not (holder := holder_of(visit.contest, token)):
        raise Refusal(
            401, "This link does not work, or no longer does. Ask the organiser for yours."
        )
    return holder


def _sign_in(visit: Visit, holder: Holder, token: str) -> Response:
    response = visit.go_to("me" if holder.team else "organiser")
    visit.set_cookie(response, visit.site.cookie, token)
    return response


@router.post("/sign-out")
def sign_out(visit: SignedIn, form: Form) -> Response:
    response = visit.go_to("", "You are signed out. Your link signs you in again.")
    visit.set_cookie(response, visit.site.cookie, "", 0)
    return response


@router.get("/assets/{name}")
async def asset(name: str) -> Response:
    if name not in assets(PACKAGE):
        raise Refusal(404, NOT_FOUND)
    kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(name)[0]
    return Response(
        assets(PACKAGE)[name], headers={"Cache-Control": "max-age=86400"}, media_type=kind
    )


@router.get("/openapi.json")
@router.get(f"{API}/openapi.json")
def openapi(visit: Viewer, request: Request) -> Response:
    return JSONResponse(request.app.openapi())


def _final_for(visit: Visit) -> Final:
    """The organiser sees the one that counts, and everyone else only what is published."""
    found = (visit.is_organiser and counting_final(visit.contest)) or published_final(visit.contest)
    if not found:
        raise Refusal(404, "There is no final to show yet.")
    return found


def _table(visit: Visit, standings: Standings) -> Markup:
    """Drawn once for all who are watching, until the standings change."""
    known, table = visit.site.tables.get(visit.is_organiser, (None, Markup()))
    if known is not standings:
        view = views.standings_view(visit.contest, standings)
        table = Markup(render_page(visit.contest, visit.url, "ladder.html", PACKAGE, **view))
        visit.site.tables[visit.is_organiser] = standings, table
    return table


@router.get("/play")
def play(visit: Viewer) -> Response:
    game = visit.contest.settings.game
    return visit.page(
        "play.html", bots=default_baselines(game), key=key_of(game), **game_view(game)
    )


@router.get("/play/turn")
def turn(
    visit: Viewer,
    bot: str = "random",
    match: str | None = None,
    turn: Annotated[int, Query(ge=0)] = 0,
    move: str = "",
) -> Response:
    """A new match against `bot`; or in a `match`, the visitor's move at this turn of theirs."""
    game, practices = load_game(visit.contest.settings.game), visit.site.practices
    # Arena's own code, and quick, so these alone may play inside the web process.
    if bot not in (bots := default_baselines(game.name)):
        raise Refusal(422, f"bot: choose one of {', '.join(bots)}.")
    with visit.site.heavy_work():
        try:
            if match is None:
                return JSONResponse(practices.add(Practice(game, bot)).answer(0, None))
            return JSONResponse(practices.find(match, game).answer(turn, move))
        except GameError:  # whose own words may hold a secret
            raise Refusal(
                409, "The game's own code has failed. Tell the organiser to run arena check-game."
            ) from None
