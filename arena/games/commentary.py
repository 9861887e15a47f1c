"""A match in words, for the page, the terminal's replay and a person at play alike."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.games.abilities import Reason
from arena.games.display import display_of
from arena.games.interface import State, match_totals


class Comment(NamedTuple):
    before: State
    after: State
    reason: Reason
    remarks: list[str]  # sentences on what the move led to: a missed turn, or the hand's end


def commentary(turns: Iterable[tuple[State, State]], names: Sequence[str]) -> Iterator[Comment]:
    gains: tuple[list[int], list[int]] = ([], [])
    for before, after in turns:
        display = display_of(before.game)
        if not before.history:
            gains = ([], [])
        for own, old, new in zip(gains, before.scores, after.scores, strict=True):
            if new != old:
                own.append(new - old)
        remarks = display.remarks(before, after, names)
        if after.is_over:
            remarks.append(f"Hand {after.hand_number} ends: {_sums(names, gains, after.scores)}.")
            if after.hand_number == 2:
                hands = zip(after.earlier_scores, after.scores, strict=True)
                remarks.append(f"Both hands: {_sums(names, hands, match_totals(after))}.")
        yield Comment(before, after, display.explain(before, after.history[-1]), remarks)


def _sums(names: Sequence[str], parts: Iterable[Sequence[int]], totals: Sequence[int]) -> str:
    return ", ".join(
        f"{name} {_sum(own, total)}" for name, own, total in zip(names, parts, totals, strict=True)
    )


def _sum(parts: Sequence[int], total: int) -> str:
    if len(parts) < 2 or sum(parts) != total:
        return str(total)
    return "+".join(map(str, parts)).replace("+-", "-") + f"={total}"
