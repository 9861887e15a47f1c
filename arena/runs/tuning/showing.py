"""A tune's outcome in a terminal and on its page, with a plot for each parameter."""

import json
from pathlib import Path
from typing import NamedTuple

from rich.table import Table
from rich.text import Text

from arena.botside.params import as_text
from arena.report.html.rendering import Scale, environment_for
from arena.report.terminal.console import plain_console, plain_table
from arena.runs.tuning import outcome as words
from arena.runs.tuning.outcome import (
    FOLDER,
    HEADLINES,
    Outcome,
    TuneVerdict,
    advice,
    evidence,
    extent,
    forfeit_lines,
    held_lines,
    range_in_words,
    read_outcome,
    set_options,
    to_paste,
)
from arena.runs.tuning.spsa import PROBE_MATCHES, Range
from arena.store.folder import REPORT
from arena.text import printable

_BARS = "▁▂▃▄▅▆▇█"
_NARROWEST, _WIDEST = 8, 40
_MOST_POINTS = 500
RESULT = "result.json"


def print_outcome(outcome: Outcome) -> None:
    console, plan = plain_console(), outcome.plan

    def line(text: str, style: str = "") -> None:
        console.print(printable(text), style=style, soft_wrap=True)

    about = f"  {plan.game}, {extent(outcome)}"
    console.print(Text.assemble((plan.bot.name, "bold"), (about, "dim")))
    console.print(_table(outcome, console.width))
    line("A path runs from the first match to the last. A taller bar is a higher value.", "dim")
    for text in held_lines(outcome):
        line(text, "dim")
    for text in forfeit_lines(outcome):
        line(text, "yellow")
    console.print()
    places = {
        "Seed": plan.settings.seed,
        "Results": outcome.folder,
        "Plot": outcome.folder / REPORT,
    }
    for label, value in places.items():
        console.print(Text.assemble((f"{label:9}", "bold"), printable(str(value))), soft_wrap=True)
    console.print()
    line(f"{HEADLINES[outcome.verdict]}.", "bold")
    line(evidence(outcome))
    line(advice(outcome))
    if outcome.verdict == TuneVerdict.GAIN:
        for text in to_paste(outcome):
            line(f"    {text}", "bold")
        line(f"Or try them with: {set_options(outcome)}")


def _table(outcome: Outcome, width: int) -> Table:
    search, values = outcome.journal.search, outcome.values
    headings = ["Parameter", "Range", "Default", "Found"]
    rows = [
        [
            each.name,
            range_in_words(each),
            as_text(each.default),
            as_text(values[each.name]),
        ]
        for each in search.ranges
    ]
    used = sum(max(map(len, column)) + 2 for column in zip(headings, *rows, strict=True))
    bars = min(max(width - used, _NARROWEST), _WIDEST)
    moments = [search.path[round(bar * search.done / (bars - 1))] for bar in range(bars)]
    table = plain_table(*headings, "Path", left=(0, 1, 4))
    for place, row in enumerate(rows):
        plot = "".join(_BARS[round(moment[place] * (len(_BARS) - 1))] for moment in moments)
        table.add_row(*map(Text, row), Text(plot, "cyan"))
    return table


class Plot(NamedTuple):
    """Heights are in percent, from the top."""

    name: str
    span: str
    default: str
    found: str
    ticks: list[tuple[float, str]]
    path: str
    default_at: float
    found_at: float


def tune_page(outcome: Outcome) -> str:
    search = outcome.journal.search
    matches = Scale(0, search.probes * PROBE_MATCHES)
    template = environment_for("arena.runs.tuning").get_template("tune.html")
    return template.render(
        title=f"Tuning {outcome.plan.bot.name}",
        outcome=outcome,
        words=words,
        is_gain=outcome.verdict == TuneVerdict.GAIN,
        plots=[_plot(outcome, place, matches) for place in range(len(search.ranges))],
        matches=matches,
        settled=[matches.place(at * PROBE_MATCHES) for at in (search.settled_from, search.done)],
        duel_folder=FOLDER,
    )


def _plot(outcome: Outcome, place: int, matches: Scale) -> Plot:
    search = outcome.journal.search
    each = search.ranges[place]
    found = outcome.values[each.name]
    moments = [*range(0, search.done, 1 + search.done // _MOST_POINTS), search.done]
    path = " ".join(
        f"{matches.place(at * PROBE_MATCHES):g},{_height(search.path[at][place]):g}"
        for at in moments
    )
    return Plot(
        each.name,
        range_in_words(each),
        as_text(each.default),
        as_text(found),
        _ticks(each),
        path,
        _height(each.position_of(each.default)),
        _height(each.position_of(float(found))),
    )


def _ticks(each: Range) -> list[tuple[float, str]]:
    if isinstance(each.default, bool):
        return [(_height(0), "false"), (_height(1), "true")]
    return [
        (_height(each.position_of(tick)), f"{tick:g}")
        for tick in Scale(each.low, each.high).ticks()
        if tick % 1 == 0 or not each.is_whole
    ]


def _height(position: float) -> float:
    return round(100 * (1 - position), 1)


def finish(folder: Path, *, hurried: bool = False) -> Outcome:
    outcome = read_outcome(folder, hurried=hurried)
    (folder / RESULT).write_text(json.dumps(outcome.to_json(), indent=2) + "\n", encoding="utf-8")
    (folder / REPORT).write_text(tune_page(outcome), encoding="utf-8")
    return outcome
