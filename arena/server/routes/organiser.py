"""The organiser's overview, what can be done at once, and the jobs that are waited for."""

import time
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import FileResponse, Response
from starlette.concurrency import run_in_threadpool

from arena.contest import actions, jobs
from arena.contest.copying.similar import CAUTION
from arena.contest.dashboard import organiser_dashboard, people_to_choose, team_dashboard
from arena.contest.final.finals import counting_final
from arena.contest.final.plan import FinalOptions, FinalPlan, plan_final
from arena.contest.handing_in.versions import Version, versions_of
from arena.contest.listing import final_rows
from arena.contest.marking.class_list import class_list, marks_of
from arena.contest.people import links
from arena.contest.people.teams import Team, entered_teams, members
from arena.contest.uploads import Refusal, check_disk
from arena.errors import UsageError
from arena.runs.request import DEFAULT_ROUNDS
from arena.server import guards
from arena.server.visit import NOT_FOUND, Form, Organiser, Visit, csv_file, files_in
from arena.store.settings import MOST_ROUNDS, PAIRINGS, ROUND_ROBIN

router = APIRouter(prefix="/organiser", include_in_schema=False)
ContestAction = Literal[
    "pause", "freeze", "extend", "publish", "use-final", "add-team", "accept-unknown", "announce"
]
TeamAction = Literal["withdraw", "extend", "renew", "decide", "restore", "move"]
_SECONDS_FOR_MARKS = 600


@router.get("")
def overview(visit: Organiser) -> Response:
    site, problems = visit.site, [visit.site.problem]
    if links.address_of_server(visit.contest) != site.url:
        problems.append("The url has changed. Restart the server to use it.")
    view = organiser_dashboard(visit.contest, visit.standings(), problems)
    with site.in_turn:
        listed = site.kept(class_list, visit.contest)
        return visit.page("organiser.html", health=site.health(), listed=listed, **view)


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
            if on and form.get("final"):
                _check_it_counts(visit, form["final"])
            notice, page = actions.publish(contest, published=on), "organiser/final"
        case "use-final":
            if form.get("was"):
                _check_it_counts(visit, form["was"])
            number = form.get("final", "")[:18]
            notice = actions.choose_final(contest, int(number) if number.isdecimal() else -1)
            page = "organiser/final"
        case "accept-unknown":
            chosen = actions.undecided(contest, entered_teams(contest))
            notice = actions.decide(contest, chosen, late=False)
        case "announce":
            notice = actions.announce(contest, form.get("text", "") if on else None)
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
    marks = {} if team.baseline else marks_of(visit.contest, team)
    view["everyone"] = people_to_choose(visit.contest)
    return visit.page("organiser_team.html", links=own, **view, **marks)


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
            chosen = [(team, _version(visit, team, form))]
            notice = actions.decide(contest, chosen, late=form.get("late") == "yes")
        case "restore":
            old = _version(visit, team, form)
            new = actions.put_back(contest, team, old)
            notice = f"{team.name} is back on version {old.number}, as version {new.number}."
        case "move":
            notice = actions.move(contest, _version(visit, team, form), form.get("who", ""))
    visit.site.forget_standings()
    return visit.go_to(f"organiser/teams/{team.slug}", notice)


@router.get("/links.csv")
def links_file(visit: Organiser) -> Response:
    rows = [row._asdict() for row in links.all_links(visit.contest, visit.site.url)]
    return csv_file("links.csv", links.Link._fields, rows)


def _plan(
    visit: Organiser,
    rounds: Annotated[int, Query(ge=1, le=MOST_ROUNDS)] = DEFAULT_ROUNDS,
    pairing: str = ROUND_ROBIN,
    again: Annotated[int | None, Query(ge=1)] = None,
    team: str = "",
) -> FinalPlan:
    if pairing not in PAIRINGS:
        raise UsageError(f"The pairing must be one of {', '.join(PAIRINGS)}.")
    if again:
        _check_it_counts(visit, str(again))
    only = visit.team_at(team) if team else None
    return plan_final(visit.contest, FinalOptions(rounds, pairing), again, only)


Plan = Annotated[FinalPlan, Depends(_plan)]


@router.post("/import")
async def import_download(visit: Organiser) -> Response:
    check_disk(visit.contest, visit.allow_body(guards.LARGEST_IMPORT))
    async with visit.request.form(max_files=2, max_fields=10) as form:
        visit.check_form(form.get("csrf"))
        if len(files := files_in(form)) != 1:
            raise Refusal(422, "Go back, and choose one file as the download.")
        team, at = (str(form.get(name, "")).strip() for name in ("team", "at"))
        asked = visit.contest, files, files_in(form, "times"), team, at
        number = await run_in_threadpool(jobs.ask_for_import, *asked)
    return visit.go_to(f"organiser/jobs/{number}")


@router.get("/final")
def final_page(visit: Organiser, plan: Plan) -> Response:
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
def start_final(visit: Organiser, form: Form, plan: Plan) -> Response:
    if form.get("shown", plan.signature) != plan.signature:
        raise Refusal(409, "What would be played has changed since. Go back, and reload the page.")
    number = jobs.ask_for_final(visit.contest, None if form.get("resume") else plan)
    return visit.go_to("organiser/final", f"You have started final {number}.")


@router.post("/jobs/{kind}")
def ask(visit: Organiser, form: Form, kind: Literal["similar", "feedback", "recheck"]) -> Response:
    request = {key: bool(form.get(key)) for key in ("moodle", "no_groups") if kind == jobs.FEEDBACK}
    return visit.go_to(f"organiser/jobs/{jobs.ask_for(visit.contest, kind, **request)}")


@router.get("/jobs/{number}")
def job_page(visit: Organiser, number: int) -> Response:
    job = _job(visit, number)
    result = jobs.result_of(visit.contest, job)
    report = jobs.import_report(result) if job.kind == jobs.IMPORT and result is not None else None
    teams = {team.name: team for team in entered_teams(visit.contest)}
    people = members(visit.contest) if visit.contest.settings.roster else []
    view = {"result": result, "report": report, "teams": teams, "people": people}
    view["everyone"] = people_to_choose(visit.contest)
    return visit.page("job.html", job=job, caution=CAUTION, **view)


@router.post("/jobs/{number}/assign")
def assign(visit: Organiser, form: Form, number: int) -> Response:
    job, source = _job(visit, number), form.get("source", "")
    return visit.go_to(
        f"organiser/jobs/{jobs.ask_to_assign(visit.contest, job, source, form.get('who', ''))}"
    )


@router.post("/jobs/{number}/stop")
def stop_final(visit: Organiser, form: Form, number: int) -> Response:
    jobs.stop_final(visit.contest, _job(visit, number))
    return visit.go_to("organiser/final", "The final is stopped, and can be resumed.")


@router.get("/jobs/{number}/feedback.zip")
def feedback_file(visit: Organiser, number: int) -> Response:
    job = _job(visit, number)
    if (job.kind, job.status) != (jobs.FEEDBACK, jobs.DONE):
        raise Refusal(404, NOT_FOUND)
    if not (path := jobs.feedback_file(visit.contest, job)).is_file():
        raise Refusal(404, "That file has gone. Ask for the feedback again.")
    return FileResponse(path, media_type="application/zip", filename=path.name)


@router.get("/marks.csv")
def marks_file(visit: Organiser, gradebook: Literal["", "canvas", "moodle"] = "") -> Response:
    site, restarts = visit.site, visit.site.health()["restarts"]
    if site.problem:  # marks must not come from settings that are out of date
        raise Refusal(409, site.problem)

    def is_worth_waiting() -> bool:
        health = site.health()
        return health["alive"] and health["restarts"] == restarts and time.monotonic() < until

    with site.heavy_work():
        until = time.monotonic() + _SECONDS_FOR_MARKS
        return csv_file(
            f"marks{'-for-' * bool(gradebook)}{gradebook}.csv",
            *jobs.wait_for_marks(visit.contest, gradebook, is_worth_waiting),
        )


def _check_it_counts(visit: Visit, number: str) -> None:
    """A page that was left open must not act on another final than the one that it showed."""
    if not (final := counting_final(visit.contest)) or str(final.id) != number:
        now = f"final {final.id} does" if final else "none does"
        raise Refusal(409, f"That final does not count now: {now}. Go back, and reload the page.")


def _job(visit: Visit, number: int) -> jobs.ContestJob:
    if not (job := jobs.job_with_id(visit.contest, number)):
        raise Refusal(404, NOT_FOUND)
    return job


def _version(visit: Visit, team: Team, form: Form) -> Version:
    for version in versions_of(visit.contest, team.id):
        if str(version.id) == form.get("version"):
            return version
    raise Refusal(404, "This team has no such version. It may have been moved.")
