"""The organiser's longer tasks. The site asks for one, and the worker carries it out."""

import json
import shutil
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from arena.authoring.submit import REFUSED, SKIPPED, take_in
from arena.contest import actions
from arena.contest.contest import SERVER_FOLDER, Contest
from arena.contest.copying.similar import as_json, find_similar
from arena.contest.final.finals import final_with_id
from arena.contest.final.plan import FinalPlan
from arena.contest.final.playing import play_final, record_final, unfinished_final
from arena.contest.handing_in.checking import contest_check
from arena.contest.handing_in.intake import Intake, times_from
from arena.contest.handing_in.unpacking import unpacked
from arena.contest.marking.feedback import Feedback
from arena.contest.marking.marks import Marks
from arena.contest.people.teams import entered_teams, find
from arena.contest.uploads import Refusal, Sent, saved
from arena.errors import ArenaError, for_a_page
from arena.play.execution import ExecutionOptions
from arena.text import printable

WAITING, RUNNING, DONE, FAILED, STOPPED = "waiting", "running", "done", "failed", "stopped"
IMPORT, FINAL, SIMILAR, FEEDBACK, RECHECK = "import", "final", "similar", "feedback", "recheck"
MARKS = "marks"  # a job, since they read every team's source, and the web process must not
_KEPT = 20  # that have ended


class ContestJob(NamedTuple):
    id: int
    kind: str
    request: dict[str, Any]
    status: str
    asked_at: float
    progress: str  # or why it failed

    @property
    def is_open(self) -> bool:
        return self.status in (WAITING, RUNNING)

    @property
    def file_name(self) -> str:
        """Of an import."""
        return Path(self.request["file"]).name


def all_jobs(contest: Contest) -> list[ContestJob]:
    """The newest first."""
    rows = contest.database.rows(
        "SELECT id, kind, request, status, asked_at, progress FROM jobs ORDER BY id DESC"
    )
    return [
        ContestJob(number, kind, json.loads(request), *rest)
        for number, kind, request, *rest in rows
    ]


def job_with_id(contest: Contest, number: int) -> ContestJob | None:
    return next((job for job in all_jobs(contest) if job.id == number), None)


def result_of(contest: Contest, job: ContestJob) -> Any:
    return json.loads(
        contest.database.value("SELECT result FROM jobs WHERE id = ?", job.id) or "null"
    )


def ask_for(contest: Contest, kind: str, **request: object) -> int:
    """One that is open already is not asked for twice."""
    with contest.database.transaction():
        jobs = all_jobs(contest)
        for job in jobs:
            if job.is_open and (job.kind, job.request) == (kind, request):
                return job.id
        for job in [job for job in jobs if not job.is_open][_KEPT:]:
            _discard_download(contest, job)
            contest.database.run("DELETE FROM jobs WHERE id = ?", job.id)
        return contest.database.insert(
            "jobs", kind=kind, request=json.dumps(request), status=WAITING, asked_at=time.time()
        )


def ask_for_import(contest: Contest, files: Sent, times: Sent, team: str, at: str) -> int:
    if at and times:
        raise Refusal(422, "Go back, and give either one time for all or a sheet of times.")
    when = contest.read_past_time(at) if at else None
    with saved(files, contest.folder / SERVER_FOLDER) as path:
        places = {"file": str(path.relative_to(contest.folder))}
        if times:
            with saved(times, path.parent) as sheet:
                places["times"] = str(sheet.relative_to(contest.folder))
        return ask_for(contest, IMPORT, **places, team=team or None, at=when)


def ask_to_assign(contest: Contest, job: ContestJob, source: str, who: str) -> int:
    """Takes one entry of an earlier import in again, as that person's or that team's."""
    if job.kind != IMPORT or not (contest.folder / job.request["file"]).is_file():
        raise Refusal(404, "That download is no longer here. Import it again.")
    find(contest, who)
    return ask_for(contest, IMPORT, **{"of": job.id} | job.request | {"team": who, "only": source})


def import_report(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """What needs a decision comes first, and then what has failed."""
    undecided = [row for row in rows if row.get("advice")]
    undecided.sort(key=lambda row: bool(row["version"]))  # work that is nobody's is easily lost
    others = [row for row in rows if not row.get("advice")]
    failed = [row for row in others if row["outcome"] in (REFUSED, SKIPPED)]
    groups = {"To decide": undecided, "Not accepted": failed}
    groups["Taken in"] = [row for row in others if row["outcome"] not in (REFUSED, SKIPPED)]
    return {"totals": Counter(row["outcome"] for row in rows), "groups": groups}


def _discard_download(contest: Contest, job: ContestJob) -> None:
    if job.kind == IMPORT and "of" not in job.request:
        shutil.rmtree((contest.folder / job.request["file"]).parent, ignore_errors=True)


def ask_for_final(contest: Contest, plan: FinalPlan | None) -> int:
    """With no plan, for the unfinished one. Returns the final's number."""
    with contest.database.transaction():
        if any(job.is_open and job.kind == FINAL for job in all_jobs(contest)):
            raise Refusal(409, "A final is being played already. Wait for it, or stop it.")
        final = record_final(contest, plan, None) if plan else unfinished_final(contest)
        ask_for(contest, FINAL, final=final.id)
    return final.id


def stop_final(contest: Contest, job: ContestJob) -> None:
    if job.is_open and job.kind == FINAL:
        with contest.database.transaction():
            contest.database.update("jobs", job.id, status=STOPPED)
            contest.record_event(f"stopped final {job.request['final']}")


def wait_for_marks(contest: Contest, gradebook: str, is_worth_waiting: Callable[[], bool]) -> Any:
    """Their columns and rows. They are never shared with an earlier request, and never kept."""
    number = ask_for(contest, MARKS, at=time.time(), gradebook=gradebook)
    try:
        while (job := job_with_id(contest, number)) and job.is_open and is_worth_waiting():
            time.sleep(0.05)
        if job and job.status == FAILED:
            raise Refusal(409, job.progress)
        if not (job and (marks := result_of(contest, job))):
            raise Refusal(503, "The worker gave no marks. Try again.")
        return marks
    finally:
        contest.database.run("DELETE FROM jobs WHERE id = ?", number)


def feedback_file(contest: Contest, job: ContestJob) -> Path:
    return contest.folder / SERVER_FOLDER / f"feedback{'-for-moodle' * job.request['moodle']}.zip"


class _Listener:
    """Passes a job's progress to its page, and stops the job if the organiser has."""

    def __init__(self, contest: Contest, job: ContestJob, warn: Callable[[str], None]) -> None:
        self._contest, self._job, self._due = contest, job, 0.0
        self.warn = warn

    def tell(self, message: str) -> None:
        """It is not passed on, since a run tells its seed."""

    def progress(self, done: int, total: int, note: str) -> None:
        if time.monotonic() > self._due:
            self._due = time.monotonic() + 1
            if not self._contest.database.run(
                "UPDATE jobs SET progress = ? WHERE id = ? AND status = ?",
                *(f"{done:,} of {total:,}", self._job.id, RUNNING),
            ):
                raise KeyboardInterrupt


def carry_out(
    contest: Contest, job: ContestJob, execution: ExecutionOptions, warn: Callable[[str], None]
) -> None:
    """Each can be begun again after a kill, and comes to the same end."""
    settle = "UPDATE jobs SET status = ?, progress = ?, result = ? WHERE id = ? AND status != ?"
    if not contest.database.run(settle, RUNNING, "", None, job.id, STOPPED):
        return
    result: Any = None
    remarks: list[str] = []  # for the page that shows the job
    try:
        listener = _Listener(contest, job, remarks.append if job.kind in (SIMILAR, FINAL) else warn)
        result = _result(contest, job, execution, listener)
        said = " ".join(dict.fromkeys(remarks))  # a final's runs repeat each other
        contest.database.run(settle, DONE, said, json.dumps(result), job.id, STOPPED)
    except KeyboardInterrupt:
        pass
    except Exception as error:  # of any kind, or it would be tried for ever and hold up the rest
        if not isinstance(error, ArenaError | OSError):
            traceback.print_exc()
        contest.database.run(settle, FAILED, for_a_page(error), None, job.id, STOPPED)
    if job.kind == IMPORT and not any(row["advice"] for row in result or ()):
        _discard_download(contest, job)  # which is otherwise kept, for its work to be assigned


def _import(contest: Contest, request: dict[str, Any], listener: _Listener) -> list[dict[str, Any]]:
    upload, team, only = contest.folder / request["file"], request["team"], request.get("only")
    sheet = request.get("times")
    time_of = times_from(contest, contest.folder / sheet, None, how_to_state="") if sheet else None
    with unpacked(upload, contest.folder, alone=bool(team and not only)) as (bots, skipped):
        if only:
            bots = [each for each in bots if only in map(printable, (each.origin, *each.also_from))]
            skipped = [each for each in skipped if printable(each.origin) == only]
        intake = Intake(contest, team, request["at"], time_of)
        check = contest_check(contest, listener)
        rows = [row._asdict() for row in take_in(bots, skipped, intake, check)]
    if only and (earlier := job_with_id(contest, request["of"])):  # whose report is now behind
        sources = {row["source"] for row in rows}
        rows += [row for row in result_of(contest, earlier) or () if row["source"] not in sources]
        contest.database.update("jobs", earlier.id, result=json.dumps(rows))
    return rows


def _result(
    contest: Contest, job: ContestJob, execution: ExecutionOptions, listener: _Listener
) -> object:
    request = job.request
    if job.kind == IMPORT:
        return _import(contest, request, listener)
    if job.kind == FINAL:
        final = final_with_id(contest, request["final"])
        assert final, "a final's record is never removed"
        play_final(contest, final, execution, listener)
        return final.id
    if job.kind == SIMILAR:
        return as_json(contest, find_similar(contest, listener, earlier=[], handouts=[]))
    if job.kind == RECHECK:
        return actions.recheck(contest, entered_teams(contest), listener)
    if job.kind == MARKS:
        contest.database.check()
        marks = Marks(contest)
        return marks.table(marks.rows(), request.get("gradebook"))
    with feedback_file(contest, job).open("wb") as file:
        feedback = Feedback(contest, listener, no_groups=request.get("no_groups", False))
        left_out = feedback.write_zip(file, for_moodle=request["moodle"])
        return [team.name for team in left_out]
