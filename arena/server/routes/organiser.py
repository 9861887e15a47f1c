"""The organiser's overview, and what can be done at once to the contest or to one team."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import Response

from arena.contest import actions
from arena.contest.dashboard import organiser_dashboard, team_dashboard
from arena.contest.handing_in.versions import versions_of
from arena.contest.people import links
from arena.contest.people.teams import (
    entered_teams,
)
from arena.contest.uploads import Refusal
from arena.server.visit import NOT_FOUND, Form, Organiser, csv_file

router = APIRouter(prefix="/organiser", include_in_schema=False)
ContestAction = Literal[
    "pause", "freeze", "extend", "publish", "use-final", "add-team", "accept-unknown"
]
TeamAction = Literal["withdraw", "extend", "renew", "decide"]


@router.get("")
def overview(visit: Organiser) -> Response:
    site, problems = visit.site, [visit.site.problem]
    if links.address_of_server(visit.contest) != site.url:
        problems.append("The url has changed. Restart the server to use it.")
    view = organiser_dashboard(visit.contest, visit.standings(), problems)
    return visit.page("organiser.html", health=site.health(), **view)


@router.post("/actions/{action}")
def act(visit: Organiser, form: Form, action: ContestAction) -> Response:
    contest, on, page = visit.contest, not form.get("undo"), "organiser"
    match action:
        case "pause":
            notice = actions.pause(contest, paused=on)
        case "freeze":
            notice = actions.freeze(contest, frozen=on)
        case "extend":
            notice = actions.extend(contest, None, form.get("until", "") if on else None)
        case "publish":
            notice, page = actions.publish(contest, published=on), "organiser/final"
        case "use-final":
            number = form.get("final", "")[:18]
            notice = actions.choose_final(contest, int(number) if number.isdecimal() else -1)
            page = "organiser/final"
        case "accept-unknown":
            chosen = actions.undecided(contest, entered_teams(contest))
            notice = actions.decide(contest, chosen, late=False)
        case "add-team":
            notice = actions.add_team(contest, form.get("name", ""))
    visit.site.forget_standings()
    return visit.go_to(page, notice)


@router.get("/teams/{slug}")
def team_page(visit: Organiser, slug: str) -> Response:
    team = visit.team_at(slug)
    holders = [] if team.baseline else links.holders_of(visit.contest, [team])
    own = links.links_for(visit.contest, holders, visit.site.url)
    view = team_dashboard(visit.contest, team, visit.standings())
    return visit.page("organiser_team.html", links=own, **view)


@router.post("/teams/{slug}/{action}")
def act_on_team(visit: Organiser, form: Form, slug: str, action: TeamAction) -> Response:
    contest, team, on = visit.contest, visit.team_at(slug), not form.get("undo")
    if team.baseline:
        raise Refusal(404, NOT_FOUND)
    match action:
        case "withdraw":
            notice = actions.withdraw(contest, team, withdrawn=on)
        case "extend":
            notice = actions.extend(contest, team, form.get("until", "") if on else None)
        case "renew":
            holders, who = links.holders_of(contest, [team]), form.get("person")
            links.renew(contest, [h for h in holders if not h.person or who in (None, h.person.id)])
            notice = "The old link no longer works. Send the new one, below."
        case "decide":
            own = versions_of(contest, team.id)
            chosen = [(team, each) for each in own if str(each.id) == form.get("version")]
            notice = actions.decide(contest, chosen, late=form.get("late") == "yes")
    visit.site.forget_standings()
    return visit.go_to(f"organiser/teams/{team.slug}", notice)


@router.get("/links.csv")
def links_file(visit: Organiser) -> Response:
    rows = [row._asdict() for row in links.all_links(visit.contest, visit.site.url)]
    return csv_file("links.csv", links.Link._fields, rows)
