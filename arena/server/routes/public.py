"""The pages that a visitor sees, the finale, play against a house bot, and signing in and out."""

import mimetypes
import time
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse, Response
from markupsafe import Markup

from arena.authoring.starter import starter_source
from arena.contest.contest import Contest
from arena.contest.final.finals import (
    COUNTS,
    PUBLISHED,
    Final,
    complete_final,
    counting_final,
    published_final,
)
from arena.contest.final.results import SHOWN_PLACES, kept_match
from arena.contest.game_file import offered_files
from arena.contest.handing_in.versions import ACCEPTED, versions_of
from arena.contest.ladder.matches import LAST, MatchFilter, MatchReader
from arena.contest.ladder.standings import Standings
from arena.contest.pages import downloads, views
from arena.contest.pages.game import game_view
from arena.contest.pages.site import assets, enter_view, render_page
from arena.contest.people.links import Holder, holder_of
from arena.contest.people.teams import all_teams, fold
from arena.contest.uploads import Refusal
from arena.entries.house_bots import default_baselines
from arena.entries.languages import LANGUAGES, SUFFIXES
from arena.errors import GameError
from arena.games.registry import load_game
from arena.report.html.frames import key_of, replay_of
from arena.sandbox.building.commands import TOOLCHAINS
from arena.sandbox.building.toolchains import is_installed
from arena.server.practice import Practice, games_on_offer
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
_MATCHES_SHOWN, _RECENT_SECONDS = 15, 60


def finale_view(contest: Contest, final: Final) -> dict[str, Any]:
    assert final.results
    teams, ranking, bracket = all_teams(contest), final.results["ranking"], final.results["bracket"]
    slides: list[dict[str, Any]] = [{"kind": "title"}]

    def play(title: str, number: int | None, against: int | None = None) -> None:
        match = kept_match(final, number or 0, teams)
        if match and (against is None or teams[against].name in match.names):
            slides.append({"kind": "match", "title": title, "replay": replay_of(match, None)})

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
            play(title, top[above - 1]["match"], top[above]["team"])  # if they met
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
        table = _table(visit, visit.standings())
        return visit.page("live_standings.html", table=table, **_front(visit))


@router.get("/teams/{slug}")
def team(
    visit: Viewer,
    slug: str,
    before: Annotated[int, Query(ge=1)] = LAST,
    rival: str = "",
    result: Literal["", "won", "drew", "lost"] = "",
    version: str = "",
) -> Response:
    with visit.site.in_turn:
        found, chosen = visit.team_at(slug), {"rival": rival, "result": result, "version": version}
        view = views.team_view(visit.contest, found, visit.standings())
        own = [
            each for each in versions_of(visit.contest, found.id)[::-1] if each.status == ACCEPTED
        ]
        ids = {str(each.number): each.id for each in own}
        only = MatchFilter(
            visit.team_at(rival).id if rival else None,
            ids.get(version, 0) if version else None,
            result,
        )
        matches, rest = visit.filtered(found, _MATCHES_SHOWN, before, only)
        chosen = {key: value for key, value in chosen.items() if value}
        others = [
            each for each in all_teams(visit.contest).values() if each.is_active and each != found
        ]
        return visit.page(
            "server_team.html",
            lines=[views.line_of(match, found) for match in matches],
            older=rest and f"{visit.url.team(found)}?{urlencode({'before': rest} | chosen)}",
            chosen=chosen,
            is_filtered=bool(chosen),
            others=sorted(others, key=lambda each: fold(each.name)),
            # While the standings are frozen, how many versions a rival has is a secret.
            numbered=own if view["versions"] or found == visit.team else [],
            **view,
        )


@router.get("/matches/{number}")
def match(visit: Viewer, number: int) -> Response:
    with visit.site.in_turn:
        found = visit.match(number)
        seat = found.seat_of(visit.team.id) if visit.team and visit.team in found.teams else None
        view = views.match_view(found.named_with_prints, own_seat=seat)
        return visit.page("match.html", match=found, **view)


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
    view = game_view(visit.contest.settings.game) | enter_view(visit.contest)
    return visit.page("server_enter.html", languages=others, **view)


@router.get("/{name}.whl")
def wheel(visit: Anyone, name: str) -> Response:
    """Even in a private contest, since pip has no link to follow, and Arena is no secret."""
    if f"{name}.whl" != downloads.WHEEL:
        raise Refusal(404, "This contest now has another version of Arena. See How to enter.")
    with visit.site.heavy_work():
        return Response(downloads.wheel(), media_type="application/zip")


@router.get("/arena.toml")
def settings(visit: Viewer) -> Response:
    text = downloads.entrants_settings(visit.contest.settings)
    return Response(text, headers=saving_as("arena.toml"), media_type="application/toml")


@router.get("/manual-{name}")
def manual(visit: Viewer, name: str) -> Response:
    if name not in downloads.MANUAL:
        raise Refusal(404, NOT_FOUND)
    return visit.page("manual.html", text=downloads.manual_page(name, visit.url.page))


@router.get("/starter.{suffix}")
def starter(visit: Viewer, suffix: str) -> Response:
    if f".{suffix}" not in (".py", *SUFFIXES):
        raise Refusal(404, NOT_FOUND)
    source = starter_source(f"mybot.{suffix}", visit.contest.settings.game)
    return Response(source, headers=saving_as(f"mybot.{suffix}"), media_type="text/plain")


@router.get("/final")
def final(visit: Viewer) -> Response:
    contest, chosen, remark = visit.contest, _final_for(visit), ""
    if visit.is_organiser and contest.database.fact(PUBLISHED) != chosen.id:
        counts = "counts" if contest.database.fact(COUNTS) == chosen.id else "does not count"
        remark = f"This is final {chosen.id}, which {counts} for marks. Only you can see it."
    return visit.page("final.html", remark=remark, **views.final_view(contest, chosen))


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
    """The organiser sees any, and everyone else only what is published."""
    if visit.is_organiser and (number := visit.request.query_params.get("final", "")[:15]):
        chosen = complete_final(
            visit.contest, int(number) if number.isascii() and number.isdigit() else 0
        )
        visit.url.which_final = f"?final={chosen.id}"
        return chosen
    found = (visit.is_organiser and counting_final(visit.contest)) or published_final(visit.contest)
    if not found:
        raise Refusal(404, "There is no final to show yet.")
    return found


def _front(visit: Visit) -> dict[str, Any]:
    """As the public may see it. One match stands for a while, since drawing it takes time."""
    contest, site = visit.contest, visit.site
    last = site.standings(contest, live=False).last_match
    state = last, contest.period, time.monotonic() // _RECENT_SECONDS
    reader = MatchReader(contest)
    if site.recent[0] != state or not site.recent[1]:
        newest = reader.newest(None, 10, LAST if last is None else last + 1)
        shown = [each for each in newest if all(team.is_active for team in each.teams)]
        site.recent = (
            state,
            max(shown, key=lambda each: not each.record.faults).record.match if shown else 0,
        )
    return views.front_view(contest, reader.match(site.recent[1]))


def _table(visit: Visit, standings: Standings) -> Markup:
    """Drawn once for all who are watching, until the standings change."""
    known, table = visit.site.tables.get(visit.is_organiser, (None, Markup()))
    if known is not standings:
        view = views.standings_view(visit.contest, standings)
        table = Markup(render_page(visit.contest, visit.url, "ladder.html", PACKAGE, **view))
        visit.site.tables[visit.is_organiser] = standings, table
    return table


def _practice_game(visit: Visit, asked: str | None) -> str:
    offered = games_on_offer(visit.contest.settings.game)
    if asked not in (None, *offered):
        raise Refusal(422, f"game: choose one of {', '.join(offered)}.")
    return asked or offered[0]


@router.get("/play")
def play(visit: Viewer, game: str | None = None) -> Response:
    name, offered = _practice_game(visit, game), games_on_offer(visit.contest.settings.game)
    view = game_view(name) | {"game": name, "offered": offered, "key": key_of(name)}
    return visit.page("play.html", bots=default_baselines(name), **view)


@router.get("/play/turn")
def turn(
    visit: Viewer,
    game: str | None = None,
    bot: str = "random",
    match: str | None = None,
    turn: Annotated[int | None, Query(ge=0)] = None,
    move: str | None = None,
) -> Response:
    """A new match against `bot`; or in a `match`, the visitor's move at this turn of theirs."""
    rules, practices = load_game(_practice_game(visit, game)), visit.site.practices
    offered = list(map(load_game, games_on_offer(visit.contest.settings.game)))
    # Arena's own code, and quick, so these alone may play inside the web process.
    if bot not in (bots := default_baselines(rules.name)):
        raise Refusal(422, f"bot: choose one of {', '.join(bots)}.")
    with visit.site.heavy_work():
        try:
            if match is None:
                return JSONResponse(practices.add(Practice(rules, bot)).answer())
            return JSONResponse(practices.find(match, offered).answer(turn, move))
        except GameError:  # whose own words may hold a secret
            raise Refusal(409, "The game's own code has failed. Tell the organiser.") from None
