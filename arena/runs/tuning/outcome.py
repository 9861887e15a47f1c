"""What a tune has found so far, read from its folder. Every way of showing it shares this."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from arena.botside.params import Value
from arena.ratings.sequential import NOT_STRONGER, STRONGER
from arena.report.analysis.summary import Summary, duel_json
from arena.report.finish import finish
from arena.runs.tuning import duel
from arena.runs.tuning.journal import SearchLog
from arena.runs.tuning.plan import TunePlan
from arena.runs.tuning.spsa import PROBE_MATCHES


class TuneVerdict(StrEnum):
    GAIN = "gain"
    NO_GAIN = "no-gain"
    UNCHANGED = "unchanged"
    UNDECIDED = "undecided"
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Outcome:
    folder: Path
    plan: TunePlan
    journal: SearchLog
    summary: Summary | None  # the duel's, once it has begun

    @property
    def values(self) -> dict[str, Value]:
        return self.plan.defaults | self.journal.search.best()

    @property
    def matches(self) -> int:
        return self.journal.search.done * PROBE_MATCHES

    @property
    def verdict(self) -> TuneVerdict:
        if not (self.summary and self.summary.complete):
            return TuneVerdict.UNFINISHED
        if self.values == self.plan.defaults:  # then whatever the duel says is luck
            return TuneVerdict.UNCHANGED
        decided = {STRONGER: TuneVerdict.GAIN, NOT_STRONGER: TuneVerdict.NO_GAIN}
        found = self.summary.duel.verdict if self.summary.duel else ""
        return decided.get(found, TuneVerdict.UNDECIDED)

    def to_json(self) -> dict[str, Any]:
        plan = self.plan
        return {
            "bot": plan.bot.name,
            "game": plan.game,
            "against": [each.name for each in plan.opponents],
            "seed": plan.settings.seed,
            "verdict": self.verdict.value,
            "params": self.values,
            "defaults": plan.defaults,
            "held": plan.held,
            "matches": self.matches,
            "forfeits": self.journal.forfeits,
            "duel": duel_json(self.summary.duel if self.summary else None, duel.duel_seed(plan)),
        }


def read_outcome(folder: Path, *, hurried: bool = False) -> Outcome:
    """This also writes the duel's own report."""
    plan = TunePlan.read(folder)
    journal = SearchLog(folder, plan)
    search, summary = journal.search, None
    if search.done == search.probes and duel.has_begun(folder, plan, search.best()):
        summary = finish(folder / duel.FOLDER, hurried=hurried)
    return Outcome(folder, plan, journal, summary)
