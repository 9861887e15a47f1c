"""A contest's folder, with its settings and its database. One thread uses it at a time."""

import contextlib
import json
import time
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from arena.contest import times
from arena.contest.database import ContestDatabase
from arena.contest.settings import ContestSettings
from arena.entries.packages import game_digests
from arena.errors import UsageError
from arena.games.registry import game_files
from arena.workspace import Workspace

ORGANISER = "organiser"
SITE_FOLDER = "site"
SERVER_FOLDER = ".server"  # what a server keeps for the organiser's jobs
ERASING = "erasing"  # the fact: what an erasure still has to do outside the database
PAUSED = "paused"  # the fact: whether a server's ladder waits
FEEDBACK, BACKUPS = "feedback written", "backups written"  # the facts' names
ANNOUNCEMENTS = "announcements"  # the fact: each with its time
Rules = dict[str, Any]  # a rule set, its digest and the limits: all that makes two matches alike


class Contest:
    def __init__(
        self,
        folder: Path,
        settings: ContestSettings,
        *,
        requires_sandbox: bool = False,
        check: bool = False,
        only_reading: bool = False,
    ) -> None:
        """With `check`, the whole database is first read through for damage."""
        self.folder, self.settings = folder.absolute(), settings
        self.requires_sandbox = requires_sandbox  # whatever the settings come to say
        self.database = ContestDatabase(self.folder, check=check, only_reading=only_reading)
        self.files_read: dict[str, object] = {}  # the state of the organiser's files when last read
        self._periods: dict[object, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.database.close()

    @property
    def workspace(self) -> Workspace:
        """No bot can read what a workspace names, so this one names the whole folder."""
        return Workspace(self.folder, self.folder / "results")

    @property
    def period(self) -> int:
        """Under which today's matches are stored. Going back to earlier rules takes up theirs."""
        game, limits = self.settings.game, self.settings.limits
        key = game, limits, *game_files([game]).values()  # any thread may take in an edit
        if key not in self._periods:
            rules = {"game": game, "digest": game_digests([game])[game], **asdict(limits)}
            text = json.dumps(rules | {"sandbox": limits.sandbox != "off"}, sort_keys=True)
            select = "SELECT id FROM periods WHERE rules = ?"
            if self.database.value(select, text) is None:
                self.database.run("INSERT OR IGNORE INTO periods (rules) VALUES (?)", text)
            self._periods[key] = self.database.value(select, text)
        return self._periods[key]

    def rules_of_periods(self) -> dict[int, Rules]:
        rows = self.database.rows("SELECT id, rules FROM periods")
        return {period: json.loads(rules) for period, rules in rows}

    def record_event(self, what: str, team: int | None = None, who: str = ORGANISER) -> None:
        """`what` names no person and no team, so that erasing one leaves nothing behind."""
        self.database.insert("events", at=time.time(), who=who, team=team, what=what)

    def announcements(self) -> list[tuple[float, str]]:
        """Each with its time, the oldest first."""
        return list(self.database.fact(ANNOUNCEMENTS) or [])

    def announce(self, text: str) -> None:
        """Within a transaction. One that is made again takes the place of the first."""
        earlier = [each for each in self.announcements() if each[1] != text]
        self.database.set_fact(ANNOUNCEMENTS, [*earlier, (time.time(), text)])

    @property
    def zone_name(self) -> str:
        """Of every time that the organiser types or is shown."""
        from tzlocal import get_localzone_name

        with contextlib.suppress(LookupError, ValueError, OSError):
            return str(self.settings.timezone or get_localzone_name())
        return time.strftime("%Z")

    def place_of(self, path: Path) -> Path:
        """From the contest's folder if it lies inside, so that the folder can be moved."""
        home, path = self.folder.resolve(), path.resolve()
        return path.relative_to(home) if home in path.parents else path

    def note_written(self, fact: str, paths: Iterable[Path]) -> None:
        """Where private things have gone, so that erasing a person can follow them."""
        names = {str(self.place_of(path)) for path in paths}
        with self.database.transaction():
            self.database.set_fact(fact, sorted(names.union(self.database.fact(fact) or ())))

    def read_time(self, text: str, *, end_of_day: bool = False) -> float:
        return times.read_time(text, self.settings.timezone, end_of_day=end_of_day)

    def read_past_time(self, text: str) -> float:
        if (when := self.read_time(text)) > time.time() + 60:
            raise UsageError(
                f"{self.in_words(when)} is still to come. Check the date and the zone."
            )
        return when

    def check_is_private(self, path: Path) -> None:
        if path.resolve().is_relative_to((self.folder / SITE_FOLDER).resolve()):
            raise UsageError(
                f"{path} would hold private things, and {SITE_FOLDER}/ is public. Put it elsewhere."
            )

    def iso(self, when: float) -> str:
        return times.iso(when, self.settings.timezone)

    def in_words(self, when: float) -> str:
        return times.in_words(when, self.settings.timezone)
