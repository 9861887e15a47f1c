"""What is said of a tune, the same in a terminal and on its page."""

import json
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from arena.botside.params import Param, Value, as_text
from arena.entries.languages import is_program
from arena.report import sentences
from arena.runs.tuning.outcome import Outcome, TuneVerdict
from arena.runs.tuning.ranges import Range
from arena.runs.tuning.spsa import PROBE_MATCHES
from arena.store.folder import resume_command
from arena.text import count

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
