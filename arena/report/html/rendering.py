"""The templates, with what they may use and where things go in their drawings. All is escaped."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from math import ceil, floor, log10
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from arena.report import repeating, sentences
from arena.report.analysis.ranking import Standing
from arena.report.columns import COLUMNS, columns
from arena.text import count, duration

NAMED_LINES, MOST_LINES = 8, 30
_LABEL_GAP = 7.5


class Scale(NamedTuple):
    low: float
    high: float
    of: str = "elo"  # or "score": the figure of a row that it draws

    @classmethod
    def around(cls, values: Sequence[float], share: float, least: float) -> "Scale":
        """With a margin at each end: this share of their range, or the least."""
        low, high = min(values, default=0), max(values, default=0)
        margin = max((high - low) * share, least)
        return cls(low - margin, high + margin)

    def place(self, value: float) -> float:
        return round(
            100 * (min(max(value, self.low), self.high) - self.low) / (self.high - self.low), 1
        )

    def bar(self, row: Standing) -> tuple[float, float, float]:
        """The start and the width of its interval, and its figure."""
        figures = (getattr(row, self.of + end) for end in ("_low", "_high", ""))
        low, high, at = (self.place(self.high if each is None else each) for each in figures)
        return low, round(high - low, 1), at

    def ticks(self, most: int = 5) -> list[float]:
        """Round numbers within the scale."""
        rough = (self.high - self.low) / most
        unit = 10.0 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        return [step * n for n in range(ceil(self.low / step), floor(self.high / step) + 1)]


def elo_scale(ranking: Sequence[Standing]) -> Scale:
    """A bot that never scored is left off the end, rather than squeeze everyone else together."""
    shown = [row for row in ranking if row.points]
    shown = shown if len(shown) > 1 else list(ranking)
    return Scale.around([end for row in shown for end in (row.elo_low, row.elo_high)], 0.04, 5)


def score_scale(ranking: Sequence[Standing]) -> Scale:
    ends = [end for row in ranking for end in (row.score_low, row.score_high) if end is not None]
    return Scale.around(ends, 0.04, 0 if len(set(ends)) > 1 else 1)._replace(of="score")


class Curve(NamedTuple):
    name: str
    points: str
    label_at: float | None  # from the top


class Trend(NamedTuple):
    lines: list[Curve]
    ratings: Scale
    rounds: Scale


def trend(
    history: Sequence[tuple[int, list[float]]], bots: Sequence[tuple[str, int]]
) -> Trend | None:
    """Ratings over the rounds for these names and places, best first. None before two rounds."""
    if len(history) < 2:
        return None
    bots = bots[:MOST_LINES]
    settled = history[len(history) // 10 :]  # the first swings would flatten the rest
    ratings = Scale.around([means[bot] for _, means in settled for _, bot in bots], 0.04, 0.25)
    rounds = Scale(0, history[-1][0])
    named = sorted(bots[:NAMED_LINES], key=lambda bot: -history[-1][1][bot[1]])
    labels, lowest = {}, -_LABEL_GAP
    for order, (name, bot) in enumerate(named):
        room = 100 - _LABEL_GAP * (len(named) - 1 - order)
        wanted = 100 - ratings.place(history[-1][1][bot])
        labels[name] = lowest = round(min(max(wanted, lowest + _LABEL_GAP), room), 1)
    lines = [
        Curve(
            name,
            " ".join(
                f"{rounds.place(at):g},{100 - ratings.place(means[bot]):.1f}"
                for at, means in history
            ),
            labels.get(name),
        )
        for name, bot in bots
    ]
    return Trend(lines, ratings, rounds)


def script_json(value: object) -> Markup:
    """Safe inside a script element, which only a "<" could end or confuse."""
    return Markup(
        json.dumps(value, separators=(",", ":"), check_circular=False).replace("<", "\\u003c")
    )


def _asset(name: str) -> Markup:
    return Markup(
        files("arena.report.html").joinpath("templates", name).read_text(encoding="utf-8")
    )


@cache
def environment_for(*packages: str) -> jinja2.Environment:
    """It finds the templates of these packages, and then the report's."""
    loaders = [jinja2.PackageLoader(package) for package in (*packages, "arena.report.html")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        auto_reload=False,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        number="{:,}".format,
        share="{:.1%}".format,
        signed=sentences.signed,
        duration=duration,
        count=count,
        json=script_json,
    )
    environment.globals.update(
        sentences=sentences, repeating=repeating, asset=_asset, columns=columns, COLUMNS=COLUMNS
    )
    return environment


def render(template: str, **context: Any) -> str:
    return environment_for().get_template(template).render(context)
