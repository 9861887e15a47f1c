"""Turns a page of matches into comparisons of two bots, and keeps each pair's record."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.ratings.fitting import Ints
from arena.ratings.scores import luck_of_the_draw
from arena.referee.record import DRAW, VOID
from arena.sandbox.limits import Fault

WON, DRAWN, LOST = range(3)
_CLOSEST, _WIDEST_FOR_LOWER, _WIDEST_FOR_HIGHER, _FIRST_FORFEIT = range(4)


class Results(NamedTuple):
    """Of comparisons. A match of two is one, and a larger table has one for each pair."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    def plus(self, other: "Results") -> "Results":
        return Results(self.wins + other.wins, self.draws + other.draws, self.losses + other.losses)

    @property
    def matches(self) -> int:
        return sum(self)

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    @property
    def share(self) -> float:
        return self.points / self.matches if self.matches else 0.0


class Examples(NamedTuple):
    """Match numbers, from one bot's side; 0 where there is none. Of equals, the earliest."""

    closest: int = 0
    widest_win: int = 0
    widest_loss: int = 0
    first_forfeit: int = 0


class Comparisons(NamedTuple):
    """The pairs of seats that count, in order of match. Each field has an item for each."""

    at: Ints  # its match's line on the page
    places: tuple[Ints, Ints]
    bots: tuple[Ints, Ints]
    totals: tuple[NDArray[Any], NDArray[Any]]
    outcomes: NDArray[Any]  # VOID only where both were at fault
    forfeited: NDArray[np.bool_]


class Page(NamedTuple):
    """Some of one game's matches. A bot is known by its place among that game's entrants."""

    numbers: Ints
    players: Ints
    table: NDArray[Any]
    faults: list[dict[int, Fault]]
    deals: list[str]

    def at_fault(self) -> NDArray[np.bool_]:
        """For each match and place. In a forfeited match, whoever is not has beaten someone."""
        found = np.zeros(self.players.shape, bool)
        lines = np.flatnonzero(self.table["forfeited"])
        found[lines] = True
        for column, places in enumerate(combinations(range(self.players.shape[1]), 2)):
            for side, place in enumerate(places):
                found[lines[self.table["outcomes"][lines, column] == side], place] = False
        return found

    def comparisons(self, at_fault: NDArray[np.bool_]) -> Comparisons:
        """None is of a bot with itself, or of two that a third one's forfeit cut short."""
        one, other = np.triu_indices(self.players.shape[1], 1)
        forfeited, totals = self.table["forfeited"], self.table["totals"]
        counts = ~forfeited[:, None] | at_fault[:, one] | at_fault[:, other]
        at, columns = np.nonzero(counts & (self.players[:, one] != self.players[:, other]))
        first, second = one[columns], other[columns]
        return Comparisons(
            at,
            (first, second),
            (self.players[at, first], self.players[at, second]),
            (totals[at, first], totals[at, second]),
            self.table["outcomes"][at, columns],
            forfeited[at],
        )


class Pairs:
    """A pair's row is given to it when it first meets. Its bots are kept with the lower first."""

    def __init__(self, bots: int, most: int, with_scores: bool) -> None:
        self.count = 0
        self._row_of = np.zeros((bots, bots), np.int32)  # one more than the row; 0 for none
        self._bots = np.zeros((most, 2), np.int32)
        self._results = np.zeros((most, 3), np.int32)  # the lower bot's, without void matches
        self._void = np.zeros(most, np.int32)
        self._examples = np.zeros((4, most), np.uint32)
        self._merits = np.zeros((4, most), np.float32)
        # For the lower bot and the higher: its totals that were played out, and how many.
        self._totals = np.zeros((2, 2, most)) if with_scores else None

    @property
    def bots(self) -> Ints:
        return self._bots[: self.count].astype(np.intp)

    @property
    def rated(self) -> NDArray[np.int32]:
        """The lower bot's wins, draws and losses, in a row for each pair."""
        return self._results[: self.count]

    def rows_for(self, lower: Ints, higher: Ints) -> Ints:
        new = self._row_of[lower, higher] == 0
        keys = np.unique(lower[new] * len(self._row_of) + higher[new])
        first, second = np.divmod(keys, len(self._row_of))
        rows = np.arange(self.count, self.count + len(keys))
        self._bots[rows, 0], self._bots[rows, 1] = first, second
        self._row_of[first, second] = rows + 1
        self.count += len(keys)
        return self._row_of[lower, higher].astype(np.intp) - 1

    def add(self, page: Page, compared: Comparisons) -> tuple[Ints, Ints]:
        """Returns each rated comparison's pair, and the half points that the lower bot took."""
        at, _, (first, second), totals, outcomes, forfeited = compared
        rows = self.rows_for(np.minimum(first, second), np.maximum(first, second))
        numbers, lower_won = page.numbers[at], outcomes == (second < first)
        results = np.where(outcomes == DRAW, DRAWN, np.where(lower_won, WON, LOST))
        rated = outcomes != VOID
        np.add.at(self._results.reshape(-1), 3 * rows[rated] + results[rated], np.int32(1))
        np.add.at(self._void, rows[~rated], np.int32(1))

        if self._totals is not None:
            for bot, rival, own in ((first, second, totals[0]), (second, first, totals[1])):
                # A seat counts once, however many the rival has.
                share = ~forfeited / (page.players[at] == rival[:, None]).sum(axis=1)
                cells = (rival < bot).astype(np.intp), rows
                np.add.at(self._totals[0], cells, own * share)
                np.add.at(self._totals[1], cells, share)

        margins = np.abs(totals[0] - totals[1])
        for kind, eligible, merits in (
            (_CLOSEST, ~forfeited, -margins),
            (_WIDEST_FOR_LOWER, ~forfeited & (results == WON), margins),
            (_WIDEST_FOR_HIGHER, ~forfeited & (results == LOST), margins),
            (_FIRST_FORFEIT, forfeited, np.zeros_like(margins)),
        ):
            self._keep_best(kind, rows[eligible], numbers[eligible], merits[eligible])
        return rows[rated], LOST - results[rated]

    def results(self, bot: int, other: int) -> Results:
        """`bot`'s record against `other`. Both lose where both were at fault."""
        if (row := self._row(bot, other)) < 0:
            return Results()
        wins, draws, losses = self._results[row, :: 1 if bot < other else -1].tolist()
        return Results(wins, draws, losses + int(self._void[row]))

    def score(self, bot: int, other: int) -> float | None:
        """`bot`'s mean total where `other` was at the table, and nobody forfeited."""
        if self._totals is None or (row := self._row(bot, other)) < 0:
            return None
        total, seats = self._totals[:, int(bot > other), row].tolist()
        return round(float(total / seats), 4) + 0.0 if seats else None

    def luck_of_the_draw(self, seats: int) -> float:
        assert self._totals is not None
        sums, met = self._totals[:, :, : self.count].reshape(2, -1)
        return luck_of_the_draw(seats, self.bots.T.ravel(), self.bots.T[::-1].ravel(), sums, met)

    def every_record(self) -> Iterator[tuple[int, int, Results]]:
        """Each bot's against each that it has met, in order of the two."""
        met = self.bots[(self.rated.sum(axis=1) + self._void[: self.count]) > 0]
        for bot, other in sorted([*met.tolist(), *met[:, ::-1].tolist()]):
            yield bot, other, self.results(bot, other)

    def examples(self, bot: int, other: int) -> Examples:
        if (row := self._row(bot, other)) < 0:
            return Examples()
        closest, for_lower, for_higher, forfeit = self._examples[:, row].tolist()
        widest = (for_lower, for_higher) if bot < other else (for_higher, for_lower)
        return Examples(closest, *widest, forfeit)

    def _row(self, bot: int, other: int) -> int:
        return int(self._row_of[min(bot, other), max(bot, other)]) - 1

    def _keep_best(self, kind: int, rows: Ints, numbers: Ints, merits: NDArray[Any]) -> None:
        examples, best = self._examples[kind], self._merits[kind]
        better = np.flatnonzero((examples[rows] == 0) | (merits > best[rows]))
        ranked = better[np.argsort(-merits[better], kind="stable")]
        improved, first = np.unique(rows[ranked], return_index=True)
        examples[improved], best[improved] = numbers[ranked[first]], merits[ranked[first]]
