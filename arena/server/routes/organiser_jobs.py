"""What the organiser asks for and waits for: imports, the final, similar pairs, marks, feedback."""

import os
import subprocess
import sys
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import FileResponse, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from arena.contest.contest import SERVER_FOLDER
from arena.contest.copying.similar import CAUTION
from arena.contest.final.plan import FinalOptions, plan_final
from arena.contest.final.playing import record_final, unfinished_final
from arena.contest.listing import final_rows
from arena.errors import UsageError
from arena.server import jobs, limits
from arena.server.guards import Body
from arena.server.limits import NOT_FOUND, Refusal
from arena.server.uploads import check_disk, saved
from arena.server.visit import Form, Organiser, Visit
from arena.store.settings import MOST_ROUNDS, PAIRINGS, ROUND_ROBIN
from arena.tournament.request import DEFAULT_ROUNDS

router = APIRouter(prefix="/organiser", include_in_schema=False)


async def _final_options(
    rounds: Annotated[int, Query(ge=1, le=MOST_ROUNDS)] = DEFAULT_ROUNDS, pairing: str = ROUND_ROBIN
) -> FinalOptions:
    if pairing not in PAIRINGS:
        raise UsageError(f"The pairing must be one of {', '.join(PAIRINGS)}.")
    return FinalOptions(rounds, pairing)


Options = Annotated[FinalOptions, Depends(_final_options)]


@router.post("/import")
async def import_download(visit: Organiser) -> Response:
    body: Body = visit.request.scope["body"]
    body.limit = limits.LARGEST_IMPORT
    body.check(declared := int(visit.request.headers.get("content-length") or 0))
    check_disk(visit.contest, declared)
    async with visit.request.form(max_files=1, max_fields=10) as form:
        visit.check_form(form.get("csrf"))
        file, team, at = form.get("file"), str(form.get("team", "")), str(form.get("at", ""))
        if not (isinstance(file, UploadFile) and file.filename):
            raise Refusal(422, "No file came. Go back, and choose the download.")
        return await run_in_threadpool(_ask_for_import, visit, file, team.strip(), at.strip())


@router.get("/final")
def final_page(visit: Organiser, options: Options) -> Response:
    plan = plan_final(visit.contest, options)
    final_jobs = [job for job in jobs.all_jobs(visit.contest) if job.kind == jobs.FINAL]
    return visit.page(
        "organiser_final.html",
        plan=plan,
        estimate=plan.estimate(visit.site.health()["workers"]) if plan.matches else "",
        pairings=PAIRINGS,
        finals=final_rows(visit.contest)[::-1],
        job=next(iter(final_jobs), None),
    )


@router.post("/final")
def start_final(visit: Organiser, form: Form, options: Options) -> Response:
    contest = visit.contest
    plan = None if form.get("resume") else plan_final(contest, options)
    with contest.database.transaction():
        if any(job.is_open and job.kind == jobs.FINAL for job in jobs.all_jobs(contest)):
            raise Refusal(409, "A final is being played already. Wait for it, or stop it.")
        final = record_final(contest, plan, None) if plan else unfinished_final(contest)
        jobs.ask_for(contest, jobs.FINAL, final=final.id)
    return visit.go_to(
        visit.url.page("organiser/final"), f"Final {final.id} has begun. The ladder waits for it."
    )


@router.post("/jobs/{kind}")
def ask(visit: Organiser, form: Form, kind: Literal["similar", "feedback", "recheck"]) -> Response:
    request = {"moodle": bool(form.get("moodle"))} if kind == jobs.FEEDBACK else {}
    return visit.go_to(
        visit.url.page(f"organiser/jobs/{jobs.ask_for(visit.contest, kind, **request)}")
    )


@router.get("/jobs/{number}")
def job_page(visit: Organiser, number: int) -> Response:
    job = _job(visit, number)
    return visit.page(
        "job.html", job=job, result=jobs.result_of(visit.contest, job), caution=CAUTION
    )


@router.post("/jobs/{number}/stop")
def stop_final(visit: Organiser, form: Form, number: int) -> Response:
    if (job := _job(visit, number)).is_open and job.kind == jobs.FINAL:
        with visit.contest.database.transaction():
            visit.contest.database.update("jobs", job.id, status=jobs.STOPPED)
            visit.contest.record_event(f"stopped final {job.request['final']}")
    return visit.go_to(
        visit.url.page("organiser/final"), "The final is stopped, and can be resumed."
    )


@router.get("/jobs/{number}/feedback.zip")
def feedback_file(visit: Organiser, number: int) -> Response:
    job = _job(visit, number)
    if (job.kind, job.status) != (jobs.FEEDBACK, jobs.DONE):
        raise Refusal(404, NOT_FOUND)
    if not os.path.isfile(path := jobs.feedback_file(visit.contest, job)):
        raise Refusal(404, "That file has gone. Ask for the feedback again.")
    return FileResponse(path, media_type="application/zip", filename=os.path.basename(path))


@router.get("/marks.csv")
def marks_file(visit: Organiser) -> Response:
    """By the command, since marks read every team's source, and the web process must not."""
    command = [sys.executable, "-P", "-m", "arena", "contest", "grades"]
    with visit.site.heavy_work():
        done = subprocess.run(command, cwd=visit.contest.folder, capture_output=True, check=False)
    if done.returncode:
        raise Refusal(409, done.stderr.decode("utf-8", "replace").strip().rpartition("Error: ")[2])
    name = {"Content-Disposition": 'attachment; filename="marks.csv"'}
    return Response(done.stdout, headers=name, media_type="text/csv")


def _job(visit: Visit, number: int) -> jobs.Job:
    for job in jobs.all_jobs(visit.contest):
        if job.id == number:
            return job
    raise Refusal(404, NOT_FOUND)


def _ask_for_import(visit: Visit, file: UploadFile, team: str, at: str) -> Response:
    contest = visit.contest
    when = contest.read_past_time(at) if at else None
    with saved([file], contest.folder / SERVER_FOLDER) as path:
        place = str(path.relative_to(contest.folder))
        number = jobs.ask_for(contest, jobs.IMPORT, file=place, team=team or None, at=when)
    return visit.go_to(visit.url.page(f"organiser/jobs/{number}"))
