"""Where things go in a team's graph of rating over time, in percent of its width and height."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from arena.contest.handing_in.versions import Version
from arena.contest.ladder.ratings import Rating
from arena.report.html.charts import Scale

_NARROWEST = 1.5  # of a step, so that a version that stood for a minute still shows
_LABEL_GAP = 7


class Tenure(NamedTuple):
    """One version, for as long as it stood."""

    number: int
    left: float
    width: float
    top: float
    middle: float
    bottom: float
    provisional: bool


class Chart(NamedTuple):
    steps: list[Tenure]
    ticks: list[tuple[float, float]]  # an Elo, and its place
    baselines: list[tuple[str, float]]  # one that would cover another has no name
    began: float


def rating_chart(
    versions: Sequence[tuple[Version, Rating]], baselines: Sequence[tuple[str, float]], now: float
) -> Chart | None:
    """Every version is on today's fit, so a rise is a better bot and not a drifting scale."""
    played = [(version, rating) for version, rating in versions if rating.matches]
    if not played:
        return None
    settled = [rating for _, rating in played if not rating.is_provisional]
    values = [end for rating in settled for end in (rating.low, rating.high)]
    values += [rating.elo for _, rating in played] + [elo for _, elo in baselines]
    scale = Scale.around(values, 0.1, 50)

    def height(elo: float) -> float:
        return round(100 - scale.place(elo), 1)

    starts = list(accumulate((min(version.time, now) for version, _ in played), max))
    spans = [later - earlier for earlier, later in pairwise([*starts, now + 1])]
    widths = [max(100 * span / sum(spans), _NARROWEST) for span in spans]
    widths = [100 * width / sum(widths) for width in widths]
    steps = [
        Tenure(
            number=version.number,
            left=round(right - width, 2),
            width=round(width, 2),
            top=height(rating.high),
            middle=height(rating.elo),
            bottom=height(rating.low),
            provisional=rating.is_provisional,
        )
        for (version, rating), width, right in zip(played, widths, accumulate(widths), strict=True)
    ]
    lines, last = [], -100.0
    for name, elo in sorted(baselines, key=lambda baseline: -baseline[1]):
        has_room = height(elo) - last >= _LABEL_GAP
        lines.append((name * has_room, height(elo)))
        last = height(elo) if has_room else last
    return Chart(steps, [(tick, height(tick)) for tick in scale.ticks(7)], lines, starts[0])
