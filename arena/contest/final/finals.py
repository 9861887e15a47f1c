"""The record of each final: who played what, under which settings, and how it came out."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.contest.contest import Contest
from arena.contest.game_file import copy_of
from arena.entries.packages import game_digests, is_same
from arena.errors import ArenaError, UsageError
from arena.games.registry import is_file

COUNTS, PUBLISHED = "final that counts", "published final"  # the facts' names
_SHOWN = "deals shown"  # the fact: when each final's were first public, by when they were dealt
BASELINES = "baselines"  # the folder, within a final's, of its run against the baselines


@dataclass(frozen=True)
class Final:
    """`plan` and `results` know a team by its id, so that they follow a change of name."""

    id: int
    folder: str  # from the contest's own, if it lies inside
    started_at: float
    plan: dict[str, Any]
    results: dict[str, Any] | None  # until it is complete

    @property
    def by(self) -> str:
        """What gives its order."""
        return str(self.plan["by"])

    @property
    def seats(self) -> int:
        """As its kept matches show, since the contest may have another game by now."""
        kept = self.results["replays"].values() if self.results else ()
        return max((len(row["players"]) for row in kept), default=2)

    @property
    def dealt_at(self) -> float:
        """When its deals were first played. From then on, people may have seen them."""
        return float(self.plan.get("dealt_at", self.started_at))

    def shown_at(self, contest: Contest) -> float | None:
        """When its deals were first published, with it or with another that has the same."""
        shown: dict[str, float] = contest.database.fact(_SHOWN) or {}
        return shown.get(str(self.dealt_at))

    def check_has_its_game(self, contest: Contest) -> None:
        """Before any more is played. An earlier release noted the digest in the runs alone."""
        game, then = self.plan["game"], self.plan.get("game_digest")
        if then is None or is_same(then, game_digests([game])[game]):
            return
        way_out = "Install that one again"
        if is_file(game):
            copy = copy_of(game, then)
            way_out = f"Put back the file that is kept as {copy}, with that game in arena.toml"
        raise ArenaError(
            f"Final {self.id} began with a version of {game} that this contest no longer has. "
            f"{way_out}, or play a new final."
        )

    def winners(self) -> list[dict[str, Any]]:
        rows = self.results["ranking"] if self.results else []
        return [row for row in rows if row["rank"] == 1]

    def folders(self, contest: Contest) -> tuple[Path, Path]:
        folder = contest.folder / self.folder
        return folder, folder / BASELINES

    def further_folder(self, contest: Contest, baseline: int) -> Path:
        """Of the run that settles what is unclear against that baseline."""
        return contest.folder / self.folder / f"{BASELINES}-{baseline}"

    def all_folders(self, contest: Contest) -> list[Path]:
        baselines = [each["team"] for each in self.plan["players"] if each["baseline"]]
        return [*self.folders(contest), *(self.further_folder(contest, each) for each in baselines)]

    def player(self, team: int) -> dict[str, Any] | None:
        return next((each for each in self.plan["players"] if each["team"] == team), None)

    def row_of(self, team: int) -> dict[str, Any] | None:
        rows = self.results["ranking"] if self.results else []
        return next((row for row in rows if row["team"] == team), None)


def all_finals(contest: Contest) -> list[Final]:
    return _select(contest, "ORDER BY id")


def final_with_id(contest: Contest, number: int | None) -> Final | None:
    return next(iter(_select(contest, "WHERE id = ?", number)), None)


def complete_final(contest: Contest, number: int) -> Final:
    final = final_with_id(contest, min(number, 2**62))
    if not (final and final.results):
        raise UsageError(f"There is no complete final {number}.").advising(
            "'arena contest finals' lists them."
        )
    return final


def counting_final(contest: Contest) -> Final | None:
    return final_with_id(contest, contest.database.fact(COUNTS))


def published_final(contest: Contest) -> Final | None:
    return final_with_id(contest, contest.database.fact(PUBLISHED))


def make_count(contest: Contest, number: int | None) -> None:
    """The public never sees another final than the one that gives the marks."""
    contest.database.set_fact(COUNTS, number)
    if contest.database.fact(PUBLISHED):
        make_public(contest, number)


def make_public(contest: Contest, number: int | None) -> None:
    contest.database.set_fact(PUBLISHED, number)
    if final := final_with_id(contest, number):
        shown = {str(final.dealt_at): time.time()} | (contest.database.fact(_SHOWN) or {})
        contest.database.set_fact(_SHOWN, shown)


def _select(contest: Contest, clauses: str, *values: object) -> list[Final]:
    return [
        Final(number, folder, started_at, json.loads(plan), results and json.loads(results))
        for number, folder, started_at, plan, results in contest.database.rows(
            f"SELECT * FROM finals {clauses}", *values
        )
    ]
