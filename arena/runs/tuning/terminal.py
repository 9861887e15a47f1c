"""A tune's outcome in a terminal, with a small plot for each parameter."""

from rich.table import Table
from rich.text import Text

from arena.botside.params import as_text
from arena.report.terminal.console import plain_console, plain_table
from arena.runs.tuning import sentences
from arena.runs.tuning.outcome import Outcome, TuneVerdict
from arena.store.folder import REPORT
from arena.text import printable

_BARS = "▁▂▃▄▅▆▇█"
_NARROWEST, _WIDEST = 8, 40


def print_outcome(outcome: Outcome) -> None:
    console, plan = plain_console(), outcome.plan

    def line(text: str, style: str = "") -> None:
        console.print(printable(text), style=style, soft_wrap=True)

    about = f"  {plan.game}, {sentences.extent(outcome)}"
    console.print(Text.assemble((plan.bot.name, "bold"), (about, "dim")))
    console.print(_table(outcome, console.width))
    line("A path runs from the first match to the last. A taller bar is a higher value.", "dim")
    for text in sentences.held_lines(outcome):
        line(text, "dim")
    for text in sentences.forfeit_lines(outcome):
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
    line(f"{sentences.HEADLINES[outcome.verdict]}.", "bold")
    line(sentences.evidence(outcome))
    line(sentences.advice(outcome))
    if outcome.verdict == TuneVerdict.GAIN:
        for text in sentences.to_paste(outcome):
            line(f"    {text}", "bold")
        line(f"Or try them with: {sentences.set_options(outcome)}")


def _table(outcome: Outcome, width: int) -> Table:
    search, values = outcome.journal.search, outcome.values
    headings = ["Parameter", "Range", "Default", "Found"]
    rows = [
        [
            each.name,
            sentences.range_in_words(each),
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
