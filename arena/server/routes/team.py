"""A team's own page, and what it can do there."""

import re
import time

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from arena.contest import uploads
from arena.contest.dashboard import team_dashboard
from arena.contest.handing_in.deadlines import Deadlines
from arena.contest.handing_in.versions import Version
from arena.contest.ladder import duels
from arena.contest.marking.feedback import MOST_MATCHES
from arena.contest.uploads import Refusal
from arena.server import guards
from arena.server.visit import Form, SignedIn, Visit, files_in, saving_as

router = APIRouter(prefix="/me", include_in_schema=False)


@router.get("")
def own_page(visit: SignedIn) -> Response:
    if visit.is_organiser:
        return visit.go_to("organiser")
    with visit.site.in_turn:
        view = team_dashboard(visit.contest, visit.own_team(), visit.standings())
        return visit.page("me.html", largest=guards.LARGEST_UPLOAD, **view)


@router.post("/upload")
async def upload(visit: SignedIn) -> Response:
    """The page's script asks for JSON, and a browser with no scripts is sent back to the page."""
    version = await receive_upload(visit)
    if visit.request.headers.get("accept") == "application/json":
        late = await run_in_threadpool(
            lambda: Deadlines(visit.contest).lateness(visit.own_team(), version)
        )
        return JSONResponse({"version": version.number, "late": late}, 202)
    return visit.go_to("me")


@router.post("/restore/{id}")
def restore(visit: SignedIn, form: Form, id: int) -> Response:
    team, version = visit.own_team(), visit.version(id)
    new = uploads.go_back(visit.contest, team, version, visit.origin(time.time()))
    return visit.go_to(
        "me", f"You have gone back to version {version.number}, as version {new.number}."
    )


@router.post("/comment/{id}")
def comment(visit: SignedIn, form: Form, id: int) -> Response:
    visit.own_team()
    uploads.set_comment(visit.contest, visit.version(id), form.get("comment", ""))
    return visit.go_to("me#versions")


@router.post("/duels")
def duel(visit: SignedIn, form: Form) -> Response:
    """A baseline is named, and a version is given by its id after a #."""

    def chosen(field: str) -> Version | str:
        found = re.fullmatch(r"#([0-9]{1,15})", text := form.get(field, ""))
        return visit.version(int(found[1])) if found else text

    team, version = visit.own_team(), chosen("version")
    if isinstance(version, str):
        raise Refusal(422, "Choose a version of your own to test.")
    against = chosen("against")
    try:
        duels.ask_for_duel(visit.contest, team, version, against)
    except Refusal as refusal:
        return visit.go_to("me", f"No duel has begun. {refusal}")
    return visit.go_to("me#duel")


@router.get("/matches.jsonl")
def matches(visit: SignedIn) -> Response:
    team = visit.own_team()
    with visit.site.heavy_work():
        lines = [each.as_line(team.id) for each in visit.matches(team, MOST_MATCHES)]
    return Response(b"".join(reversed(lines)), 200, saving_as("matches.jsonl"), "text/plain")


async def receive_upload(visit: Visit) -> Version:
    team, contest, arriving = visit.own_team(), visit.contest, visit.site.arriving
    arriving[visit.csrf] += 1
    try:
        if arriving[visit.csrf] > guards.UPLOADS_AT_ONCE:
            raise Refusal(429, "You are sending other uploads. Wait for them to finish.")
        size = visit.allow_body(guards.LARGEST_UPLOAD)
        await run_in_threadpool(uploads.check_room, contest, team, size)
        async with visit.request.form(max_files=guards.MOST_FILES, max_fields=10) as form:
            if not visit.is_api:
                visit.check_form(form.get("csrf"))
            if not (files := files_in(form)):
                raise Refusal(422, "No file came. Choose one, or send it in the field 'file'.")
            origin, given = visit.origin(visit.body.arrived_at), form.get("comment")
            comment = given if isinstance(given, str) else ""
            return await run_in_threadpool(
                uploads.store_upload,
                contest,
                team,
                files,
                origin,
                visit.check_link_still_holds,
                comment,
            )
    except HTTPException as error:  # the form's own parser, as at too many files
        await run_in_threadpool(uploads.log_refusal, contest, team, visit.who, error.detail)
        raise
    except Refusal as refusal:
        if refusal.status in (400, 408, 413, 429, 503, 507):
            await run_in_threadpool(uploads.log_refusal, contest, team, visit.who, str(refusal))
        raise
    finally:
        arriving[visit.csrf] -= 1
