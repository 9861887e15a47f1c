"""What all requests share: the settings, connections to the database, and the standings."""

import contextlib
import hashlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from markupsafe import Markup

from arena.contest.contest import Contest
from arena.contest.ladder.standings import Standings, public_standings, standings
from arena.contest.opening import refresh
from arena.contest.uploads import Refusal
from arena.errors import ArenaError

_IDLE_CONNECTIONS = 8
_RANKING_SHARE = 0.01  # of the time, at most
_TOO_QUICK_TO_MIND = 0.005  # seconds, so that a small contest's standings are never behind
_HEAVY_AT_ONCE, _HEAVY_WAITING = 2, 16


class Site:
    def __init__(self, contest: Contest, url: str, health: Callable[[], dict[str, Any]]) -> None:
        """`url` is the address that people use, with any sub-path."""
        self.url, self.prefix, self.health = url, urlsplit(url).path, health
        self.folder, self.settings = contest.folder, contest.settings
        # Browsers share a host's cookies among its ports, and each contest needs its own.
        self.cookie = f"arena-{hashlib.sha256(url.encode()).hexdigest()[:8]}"
        self.problem = ""  # with the organiser's files, while the last good settings stand
        self.arriving: Counter[str] = Counter()  # uploads, by the link that they come through
        self.tables: dict[bool, tuple[Standings, Markup]] = {}  # the latest drawn, live or not
        self._own, self._lock = contest, threading.Lock()
        # For the larger pages. Threads that read many rows at once fight for Python's lock at each
        # one, and all finish far later than they would in turn.
        self.in_turn = threading.Lock()
        self._idle: list[Contest] = []
        self._ranked: dict[bool, tuple[object, float, Standings]] = {}
        self._heavy = threading.Semaphore(_HEAVY_AT_ONCE)
        self._queue = threading.Semaphore(_HEAVY_WAITING)

    @contextlib.contextmanager
    def contest(self) -> Iterator[Contest]:
        """For one request. An edit to the roster or the settings holds from the next one on."""
        with self._lock:
            try:
                if refresh(self._own, lambda _: None):  # the worker tells the organiser
                    self.settings, self.problem = self._own.settings, ""
            except (ArenaError, OSError) as error:
                self.problem = str(error)
            contest = self._idle.pop() if self._idle else None
        contest = contest or Contest(self.folder, self.settings)
        contest.settings = self.settings
        try:
            yield contest
        finally:
            if len(self._idle) < _IDLE_CONNECTIONS:
                self._idle.append(contest)
            else:
                contest.database.close()

    def standings(self, contest: Contest, *, live: bool) -> Standings:
        """`live` ones are never frozen. Each is the same object until it changes."""
        with self._lock:
            state = self._own.database.changes_by_others(), self._own.files_read
            before, due, found = self._ranked.get(live, (None, 0, None))
            if found and (state == before or time.monotonic() < due):
                return found
            if found:  # others make do with the old meanwhile
                self._ranked[live] = before, time.monotonic() + 1, found
        began = time.thread_time()
        fresh = (standings if live else public_standings)(contest)
        fresh = found if found and found == fresh else fresh
        spent = time.thread_time() - began
        due = time.monotonic() + min(spent / _RANKING_SHARE, 2) * (spent > _TOO_QUICK_TO_MIND)
        self._ranked[live] = state, due, fresh
        return fresh

    def forget_standings(self) -> None:
        """So that whoever has just acted sees the result."""
        with self._lock:
            self._ranked.clear()

    @contextlib.contextmanager
    def heavy_work(self) -> Iterator[None]:
        """A few at a time, so that downloads and practice games leave room for pages."""
        if not self._queue.acquire(blocking=False):
            raise Refusal(503, "The server is busy. Try again in a moment.")
        try:
            with self._heavy:
                yield
        finally:
            self._queue.release()

    def close(self) -> None:
        for contest in (*self._idle, self._own):
            contest.database.close()
