"""The process behind the site: it checks uploads, plays the ladder and carries out jobs.

All that it does is asked for in the database, so it can be killed at any moment. It reports its
health as lines of JSON, and ends when its standard input closes.
"""

import contextlib
import json
import os
import sys
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from functools import partial
from math import inf
from pathlib import Path

from arena.contest import jobs
from arena.contest.contest import PAUSED, Contest
from arena.contest.database import StorageError
from arena.contest.handing_in.checking import check_versions, waiting_versions
from arena.contest.handing_in.versions import Version
from arena.contest.ladder.playing import Ladder
from arena.contest.ladder.standings import refit
from arena.contest.opening import change_of_rules, open_contest, refresh
from arena.contest.uploads import give_up_check
from arena.errors import ArenaError, GameError, for_a_page, in_full
from arena.play.cores import usable_cores
from arena.play.execution import ExecutionOptions
from arena.text import printable

_LOOK_EVERY, _REPORT_EVERY, _RETRY_AFTER = 0.2, 1.0, 5.0  # seconds
_ATTEMPTS = 3  # at a check that fails through no fault that can be named
_LADDER_NICENESS = 10  # so that pages and checks come first
_LADDER, _OTHER_JOB = "ladder", "job"


class Worker:
    """A thread each for the ladder, a final, the marks, any other job, and every check."""

    def __init__(self, contest: Contest, execution: ExecutionOptions) -> None:
        self._contest, self._execution = contest, execution
        self._threads: dict[object, threading.Thread] = {}  # a check's is under its team's id
        self._not_before: dict[object, float] = {}
        self._failures: Counter[int] = Counter()
        self._last_checked: dict[int, float] = {}
        self._ladder: Ladder | None = None
        self._hold_ladder = self._has_final = False
        self._ladder_failed = -inf
        self._warning: tuple[float, str] | None = None

    def warn(self, message: str) -> None:
        if not self._warning or self._warning[1] != message:
            with contextlib.suppress(OSError):
                print(printable(message, "\n"), file=sys.stderr, flush=True)
        self._warning = time.time(), message

    def tell(self, message: str) -> None:
        """Nobody is watching."""

    def progress(self, done: int, total: int, note: str) -> None:
        """The organiser's page reads it from the database."""

    def run(self) -> None:
        seen, reported = None, 0.0
        while True:
            ended = [key for key, thread in self._threads.items() if not thread.is_alive()]
            due = [key for key, when in list(self._not_before.items()) if when < time.monotonic()]
            for key in ended:
                del self._threads[key]
            for key in due:
                del self._not_before[key]
            try:
                # A final would see an edit to the game's file halfway through.
                edited = jobs.FINAL not in self._threads and refresh(self._contest, self.warn)
                if edited and (notice := change_of_rules(self._contest)):
                    self.warn(notice)
                changes = self._contest.database.changes_by_others()
                if edited or ended or due or changes != seen:
                    self._hand_out()
                    seen = changes
            except (ArenaError, OSError) as error:
                self.warn(for_a_page(error))
            if time.monotonic() > reported + _REPORT_EVERY:
                reported = time.monotonic()
                print(json.dumps(self._health()), flush=True)
            time.sleep(_LOOK_EVERY)

    def _health(self) -> dict[str, object]:
        return {
            "checking": sum(isinstance(key, int) for key in self._threads),
            "referees": self._ladder.referees if self._ladder else 0,
            "ladder": _LADDER in self._threads,
            "final": self._has_final,
            "stalled": time.monotonic() < self._ladder_failed + 3 * _RETRY_AFTER,
            "warning": self._warning,
        }

    def _hand_out(self) -> None:
        contest = self._contest
        # A team has one check at a time, and the one that has waited longest for a turn is next.
        waiting = sorted(
            waiting_versions(contest), key=lambda each: self._last_checked.get(each.team, 0)
        )
        for version in waiting:
            has_room = sum(isinstance(key, int) for key in self._threads) <= usable_cores()
            if has_room and self._start(version.team, partial(self._check, version)):
                self._last_checked[version.team] = time.monotonic()
        open_jobs = [job for job in jobs.all_jobs(contest) if job.is_open]
        for job in reversed(open_jobs):
            work = partial(jobs.carry_out, job=job, execution=self._execution, warn=self.warn)
            self._start(job.kind if job.kind in (jobs.FINAL, jobs.MARKS) else _OTHER_JOB, work)
        self._has_final = any(job.kind == jobs.FINAL for job in open_jobs)
        self._hold_ladder = self._has_final or bool(contest.database.fact(PAUSED))
        if _LADDER not in self._threads:
            refit(contest)  # which is owed only after a kill
            if not self._hold_ladder and Ladder(contest, self._execution, self).has_work():
                self._start(_LADDER, self._play_ladder)

    def _start(self, key: object, work: Callable[[Contest], None]) -> bool:
        def run(folder: Path = self._contest.folder) -> None:
            try:
                own = self._contest
                with Contest(
                    folder, own.settings, requires_sandbox=own.requires_sandbox
                ) as contest:
                    contest.files_read = own.files_read
                    work(contest)
            except Exception as error:
                self._not_before[key] = time.monotonic() + _RETRY_AFTER
                if key == _LADDER:
                    self._ladder_failed = time.monotonic()
                self.warn(f"{for_a_page(error)} The server will try again.")
                if not isinstance(error, ArenaError | OSError):
                    traceback.print_exc()

        if key in self._threads or key in self._not_before:
            return False
        self._threads[key] = threading.Thread(target=run, daemon=True)
        self._threads[key].start()
        return True

    def _play_ladder(self, contest: Contest) -> None:
        if sys.platform == "linux":  # where it is this thread's alone, and its referees inherit it
            os.nice(_LADDER_NICENESS)
        self._ladder = Ladder(contest, self._execution, self, lambda: self._hold_ladder)
        self._ladder.play()

    def _check(self, version: Version, contest: Contest) -> None:
        try:
            check_versions(contest, [version], self)
        except (StorageError, OSError, GameError):
            raise  # the machine's trouble or the game's, so the version waits
        except Exception as error:
            self._failures[version.id] += 1
            if self._failures[version.id] < _ATTEMPTS:
                raise
            give_up_check(contest, version)
            self.warn(f"A version could not be checked: {error}")


def main() -> None:
    folder, workers, scheduler, requires_sandbox = json.loads(sys.stdin.readline())
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        contest = open_contest(
            Path(folder), lambda _: None, requires_sandbox=requires_sandbox, check=False
        )
    except (ArenaError, OSError) as error:
        sys.exit(printable(f"The worker cannot start: {in_full(error)}", "\n"))
    with contextlib.suppress(BrokenPipeError):
        Worker(contest, ExecutionOptions(workers, None, scheduler)).run()
    os._exit(0)


def _die_with_parent() -> None:
    """Our referees follow us in the same way."""
    os.read(0, 1)
    os._exit(0)
