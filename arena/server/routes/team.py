"""A team's own page, and what it can do there."""

import json
import time

from fastapi import APIRouter
from fastapi.responses import Response

from arena.contest import actions
from arena.contest.marking.feedback import MOST_MATCHES
from arena.server.dashboard import dashboard_view
from arena.server.limits import LARGEST_UPLOAD
from arena.server.uploads import check_room, receive_upload
from arena.server.visit import Form, SignedIn

router = APIRouter(prefix="/me", include_in_schema=False)


@router.get("")
def own_page(visit: SignedIn) -> Response:
    if visit.is_organiser:
        return visit.go_to(visit.url.page("organiser"))
    with visit.site.in_turn:
        return visit.page(
            "me.html", largest=LARGEST_UPLOAD, **dashboard_view(visit, visit.own_team())
        )


@router.post("/upload")
async def upload(visit: SignedIn) -> Response:
    """The page's script asks for JSON, and a browser with no scripts is sent back to the page."""
    version = await receive_upload(visit)
    if visit.request.headers.get("accept") == "application/json":
        return Response(json.dumps({"version": version.number}), 202, media_type="application/json")
    return visit.go_to(visit.url.page("me"))


@router.post("/restore/{id}")
def restore(visit: SignedIn, form: Form, id: int) -> Response:
    team, version = visit.own_team(), visit.version(id)
    with visit.contest.database.transaction():
        check_room(visit.contest, team, 0)
        new = actions.restore(visit.contest, team, version, visit.origin(time.time()))
    return visit.go_to(
        visit.url.page("me"), f"Version {new.number} is version {version.number} again."
    )


@router.get("/matches.jsonl")
def matches(visit: SignedIn) -> Response:
    team = visit.own_team()
    with visit.site.heavy_work():
        rows = [
            json.dumps(each.exported(team.id)) + "\n" for each in visit.matches(team, MOST_MATCHES)
        ]
    name = {"Content-Disposition": 'attachment; filename="matches.jsonl"'}
    return Response("".join(reversed(rows)), headers=name, media_type="text/plain")
