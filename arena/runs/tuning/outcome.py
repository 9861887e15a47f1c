"""The closing duel, what a tune has found so far, and the sentences that say so."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from arena.botside.params import Param, Value, as_text
from arena.entries.languages import is_program
from arena.entries.snapshot import candidate_of
from arena.errors import ArenaError
from arena.pairing.seeds import derive
from arena.play.execution import ExecutionOptions, ProgressListener
from arena.ratings.sequential import NOT_STRONGER, STRONGER
from arena.report import sentences
from arena.report.analysis.summary import Summary, duel_json
from arena.report.html.page import summarise_with_page
from arena.runs import session
from arena.runs.request import Request
from arena.runs.tuning.plan import TunePlan
from arena.runs.tuning.probes import SearchLog
from arena.runs.tuning.spsa import PROBE_MATCHES, Range
from arena.store.connection import FILE
from arena.store.database import open_checked
from arena.store.folder import resume_command
from arena.store.settings import SEEDS
from arena.text import count
from arena.workspace import Workspace

FOLDER = "duel"
TUNED, DEFAULTS = "tuned", "defaults"


def duel_seed(plan: TunePlan) -> int:
    """So that its deals and dice owe nothing to those that chose the values."""
    return derive(plan.settings.seed, "closing duel") % SEEDS


def duel_has_begun(folder: Path, plan: TunePlan, values: dict[str, Value]) -> bool:
    """Whether there is a duel of just these values. One of any others says nothing of them."""
    if not (folder / FOLDER / FILE).exists():
        return False
    with open_checked(folder / FOLDER) as run:
        return run.entries[run.names.index(TUNED)].params == plan.bot_with(values).params


def play_duel(
    folder: Path,
    plan: TunePlan,
    values: dict[str, Value],
    execution: ExecutionOptions,
    listener: ProgressListener,
    workspace: Workspace,
) -> None:
    out = folder / FOLDER
    if duel_has_begun(folder, plan, values):
        session.resume(out, execution, listener, workspace)
    elif (out / FILE).exists():
        raise ArenaError(f"{out} is a duel of other values than the search's. Delete it.")
    else:
        listener.tell("The search is over. Now its values meet the defaults, on fresh deals.")
        session.start(_request(folder, plan, values), execution, listener, workspace)


def _request(folder: Path, plan: TunePlan, values: dict[str, Value]) -> Request:
    sides = {TUNED: plan.bot_with(values), DEFAULTS: plan.bot}
    return Request(
        bots=[],
        found=[replace(candidate_of(bot, folder), name=name) for name, bot in sides.items()],
        games=plan.settings.games,
        rounds=plan.settings.rounds,
        seed=duel_seed(plan),
        limits=plan.settings.limits,
        duel=plan.settings.duel,
        out=folder / FOLDER,
    )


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
            "duel": duel_json(self.summary.duel if self.summary else None, duel_seed(plan)),
        }


def read_outcome(folder: Path, *, hurried: bool = False) -> Outcome:
    """This also writes the duel's own report."""
    plan = TunePlan.read(folder)
    journal = SearchLog(folder, plan)
    search, summary = journal.search, None
    if search.done == search.probes and duel_has_begun(folder, plan, search.best()):
        summary = summarise_with_page(folder / FOLDER, hurried=hurried)
    return Outcome(folder, plan, journal, summary)


HEADLINES = {
    TuneVerdict.GAIN: "The tuned values are stronger",
    TuneVerdict.NO_GAIN: "No gain was found",
    TuneVerdict.UNCHANGED: "No gain was found",
    TuneVerdict.UNDECIDED: "No gain was proved",
    TuneVerdict.UNFINISHED: "This tune is unfinished",
}


def spelled(values: Mapping[str, Value]) -> str:
    return ", ".join(f"{name}={as_text(value)}" for name, value in values.items())


def range_in_words(each: Range) -> str:
    if isinstance(each.default, bool):
        return "false or true"
    return f"{each.low} to {each.high}"


def extent(outcome: Outcome) -> str:
    planned = outcome.plan.probes * PROBE_MATCHES
    part = "" if outcome.matches == planned else f"{outcome.matches:,} of "
    return f"a search of {part}{count(planned, 'match')}"


def evidence(outcome: Outcome) -> str:
    summary = outcome.summary
    if outcome.verdict == TuneVerdict.UNCHANGED:
        return "The search ended at the defaults, so its duel was of two copies of one bot."
    if outcome.verdict == TuneVerdict.UNFINISHED or not (summary and summary.duel):
        return "No duel has shown whether these values are any better."
    return f"On fresh deals: {sentences.duel_verdict(summary.duel, summary)}"


def advice(outcome: Outcome) -> str:
    old = "line in bot.toml" if _has_recipe(outcome) else "call in the bot"
    return {
        TuneVerdict.GAIN: f"Paste each of these over its old {old}:",
        TuneVerdict.NO_GAIN: "Keep the defaults.",
        TuneVerdict.UNCHANGED: "Keep the defaults.",
        TuneVerdict.UNDECIDED: "Keep the defaults for now, or tune with a larger --duel-matches.",
        TuneVerdict.UNFINISHED: f"To go on: {resume_command(outcome.folder)}",
    }[outcome.verdict]


def to_paste(outcome: Outcome) -> list[str]:
    """The declarations of the bot that won the duel, where they differ from its source."""
    values, write = outcome.values, _in_toml if _has_recipe(outcome) else _in_python
    return [
        write(each._replace(default=values[each.name]))
        for each in outcome.plan.declared
        if values[each.name] != each.default
    ]


def set_options(outcome: Outcome) -> str:
    values, bot = outcome.values, outcome.plan.bot.name
    changed = [each.name for each in outcome.plan.declared if values[each.name] != each.default]
    return " ".join(
        f"--set {shlex.quote(f'{bot}.{key}={as_text(values[key])}')}" for key in changed
    )


def held_lines(outcome: Outcome) -> Iterator[str]:
    for name, reason in outcome.plan.held.items():
        yield f"{spelled({name: outcome.plan.defaults[name]})} was held, since {reason}."


def forfeit_lines(outcome: Outcome) -> Iterator[str]:
    if first := outcome.journal.first_fault:
        times = count(outcome.journal.forfeits, "time")
        yield (
            f"In the search, {outcome.plan.bot.name} forfeited {times}, "
            f"first with {spelled(first[0])}: {first[1]}"
        )
    if outcome.summary:
        yield from (f"In the duel, {line}" for line in sentences.forfeit_lines(outcome.summary))


def _has_recipe(outcome: Outcome) -> bool:
    return is_program(Path(outcome.plan.bot.path))


def _ends(param: Param) -> list[tuple[str, float]]:
    return [(end, at) for end, at in (("low", param.low), ("high", param.high)) if at is not None]


def _in_python(param: Param) -> str:
    ends = "".join(f", {end}={at}" for end, at in _ends(param))
    return f'arena.param("{param.name}", {param.default!r}{ends})'


def _in_toml(param: Param) -> str:
    name = param.name if param.name.isascii() else f'"{param.name}"'
    value = json.dumps(param.default, ensure_ascii=False)
    ends = "".join(f", {end} = {at}" for end, at in _ends(param))
    return f"{name} = {{ default = {value}{ends} }}" if ends else f"{name} = {value}"
