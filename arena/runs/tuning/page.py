"""A tune's page, with a plot of each parameter's path."""

from typing import NamedTuple

from arena.botside.params import as_text
from arena.report.html.charts import Scale
from arena.report.html.rendering import environment_for
from arena.runs.tuning import duel, sentences
from arena.runs.tuning.outcome import Outcome, TuneVerdict
from arena.runs.tuning.ranges import Range
from arena.runs.tuning.spsa import PROBE_MATCHES

_MOST_POINTS = 500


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
        words=sentences,
        is_gain=outcome.verdict == TuneVerdict.GAIN,
        plots=[_plot(outcome, place, matches) for place in range(len(search.ranges))],
        matches=matches,
        settled=[matches.place(at * PROBE_MATCHES) for at in (search.settled_from, search.done)],
        duel_folder=duel.FOLDER,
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
        sentences.range_in_words(each),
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
