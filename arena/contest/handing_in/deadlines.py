"""Which versions are late, and which one counts for each team."""

from collections.abc import Sequence
from datetime import datetime

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import ACCEPTED, Version, version_with_id
from arena.contest.people.teams import Team

ON_TIME, LATE, UNKNOWN = "no", "yes", "unknown"  # as a column called `late` says them
EXTENSION_FOR_ALL = "extension"  # the fact's name


class Deadlines:
    def __init__(self, contest: Contest) -> None:
        self._stated, self._count_late = contest.settings.deadline, contest.settings.count_late
        self._contest, self._zone = contest, contest.settings.timezone
        extension = contest.database.fact(EXTENSION_FOR_ALL)
        self.for_all: float | None = self._stated and max(self._stated, extension or 0)
        self._extensions: dict[int, float] = dict(
            contest.database.tuples(
                "SELECT lineups.id, extension FROM teams JOIN lineups ON team = teams.id "
                "WHERE extension IS NOT NULL"
            )
        )

    def of(self, team: Team) -> float | None:
        return self.for_all and max(self.for_all, team.extension or 0)

    def lateness(self, team: Team, version: Version) -> str:
        if version.decided_late is not None:
            return LATE if version.decided_late else ON_TIME
        if version.restores and version.submitted_at is None:  # the organiser put it back
            original = version_with_id(self._contest, version.restores)
            assert original, "a version's record is never removed"
            return self.lateness(team, original)
        deadline = self.of(team)
        if deadline:  # it keeps its extension if its team is merged into another
            deadline = max(deadline, self._extensions.get(version.lineup, 0))
        if deadline is None or version.time < self._end_of(deadline):
            return ON_TIME
        if version.submitted_at is not None:
            return LATE
        if version.late_mark is None:
            return UNKNOWN
        if not version.late_mark:
            return ON_TIME
        # The platform went by its own deadline, and knows nothing of an extension.
        return LATE if deadline == self._stated else UNKNOWN

    def _end_of(self, deadline: float) -> float:
        """A deadline includes all of its second, and one such as 23:59 all of its minute."""
        local = datetime.fromtimestamp(deadline, self._zone)
        return deadline + (60 if (local.minute, local.second) == (59, 0) else 1)

    def counting(self, team: Team, versions: Sequence[Version]) -> Version | None:
        """Its last accepted version by its deadline, or its very last if late ones count."""
        for version in reversed(versions):
            if version.status == ACCEPTED and (
                self._count_late or self.lateness(team, version) == ON_TIME
            ):
                return version
        return None

    def passed_over(self, team: Team, versions: Sequence[Version]) -> list[Version]:
        """The accepted versions that are newer than the one that counts."""
        counting = self.counting(team, versions)
        return [
            each
            for each in versions
            if each.status == ACCEPTED and (not counting or each.position > counting.position)
        ]

    def why_passed_over(self, team: Team, version: Version) -> str:
        if self.lateness(team, version) == LATE:
            return f"version {version.number} is late, and does not count"
        return f"version {version.number} may be late, and does not count until that is decided"
