"""The organiser's longer tasks. The site asks for one, and the worker carries it out."""

import json
import shutil
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from arena.authoring.submit import take_in
from arena.contest import actions
from arena.contest.contest import SERVER_FOLDER, Contest
from arena.contest.copying.similar import as_json, find_similar
from arena.contest.final.finals import final_with_id
from arena.contest.final.playing import play_final
from arena.contest.handing_in.checking import contest_check
from arena.contest.handing_in.intake import Intake
from arena.contest.handing_in.unpacking import unpacked
from arena.contest.ladder.ratings import refit
from arena.contest.marking.feedback import Feedback
from arena.contest.people.teams import entered_teams
from arena.errors import ArenaError
from arena.tournament.execution import ExecutionOptions

WAITING, RUNNING, DONE, FAILED, STOPPED = "waiting", "running", "done", "failed", "stopped"
IMPORT, FINAL, SIMILAR, FEEDBACK, RECHECK = "import", "final", "similar", "feedback", "recheck"
_KEPT = 20  # that have ended


class Job(NamedTuple):
    id: int
    kind: str
    request: dict[str, Any]
    status: str
    asked_at: float
    progress: str  # or why it failed

    @property
    def is_open(self) -> bool:
        return self.status in (WAITING, RUNNING)


def all_jobs(contest: Contest) -> list[Job]:
    """The newest first."""
    rows = contest.database.rows(
        "SELECT id, kind, request, status, asked_at, progress FROM jobs ORDER BY id DESC"
    )
    return [Job(row[0], row[1], json.loads(row[2]), row[3], row[4], row[5]) for row in rows]


def result_of(contest: Contest, job: Job) -> Any:
    return json.loads(
        contest.database.value("SELECT result FROM jobs WHERE id = ?", job.id) or "null"
    )


def ask_for(contest: Contest, kind: str, **request: object) -> int:
    """One that is open already is not asked for twice."""
    with contest.database.transaction():
        jobs = all_jobs(contest)
        if same := [
            job for job in jobs if job.is_open and (job.kind, job.request) == (kind, request)
        ]:
            return same[0].id
        for job in [job for job in jobs if not job.is_open][_KEPT:]:
            contest.database.run("DELETE FROM jobs WHERE id = ?", job.id)
        return contest.database.insert(
            "jobs", kind=kind, request=json.dumps(request), status=WAITING, asked_at=time.time()
        )


def feedback_file(contest: Contest, job: Job) -> str:
    return str(
        contest.folder / SERVER_FOLDER / f"feedback{'-for-moodle' * job.request['moodle']}.zip"
    )


class _Listener:
    """Passes a job's progress to its page, and stops the job if the organiser has."""

    def __init__(self, contest: Contest, job: Job, warn: Callable[[str], None]) -> None:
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
    contest: Contest, job: Job, execution: ExecutionOptions, warn: Callable[[str], None]
) -> None:
    """Each can be begun again after a kill, and comes to the same end."""
    settle = "UPDATE jobs SET status = ?, progress = ?, result = ? WHERE id = ? AND status != ?"
    if not contest.database.run(settle, RUNNING, "", None, job.id, STOPPED):
        return
    try:
        result = _result(contest, job, execution, _Listener(contest, job, warn))
        contest.database.run(settle, DONE, "", json.dumps(result), job.id, STOPPED)
    except KeyboardInterrupt:
        pass
    except Exception as error:  # of any kind, or it would be tried for ever and hold up the rest
        if not isinstance(error, ArenaError | OSError):
            traceback.print_exc()
        contest.database.run(settle, FAILED, str(error), None, job.id, STOPPED)
    if job.kind == IMPORT:
        shutil.rmtree((contest.folder / job.request["file"]).parent, ignore_errors=True)


def _result(contest: Contest, job: Job, execution: ExecutionOptions, listener: _Listener) -> object:
    request = job.request
    if job.kind == IMPORT:
        upload, team = contest.folder / request["file"], request["team"]
        with unpacked(upload, contest.folder, alone=bool(team)) as (bots, skipped):
            intake, check = Intake(contest, team, request["at"]), contest_check(contest, listener)
            return [row._asdict() for row in take_in(bots, skipped, intake, check)]
    if job.kind == FINAL:
        final = final_with_id(contest, request["final"])
        assert final, "a final's record is never removed"
        return play_final(contest, final, execution, listener).id
    if job.kind == SIMILAR:
        return list(map(as_json, find_similar(contest, listener.warn, earlier=[], handouts=[])))
    if job.kind == RECHECK:
        return actions.recheck(contest, entered_teams(contest), listener)
    refit(contest)
    with open(feedback_file(contest, job), "wb") as file:
        left_out = Feedback(contest).write_zip(file, for_moodle=request["moodle"])
        return [team.name for team in left_out]
