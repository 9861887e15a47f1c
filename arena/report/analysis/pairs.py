"""Each pair of bots that has met in one game: its record, and its most telling matches."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.ratings.fitting import Ints
from arena.referee.record import DRAW, VOID

_WON, _DRAWN, _LOST = range(3)
_CLOSEST, _WIDEST_FOR_LOWER, _WIDEST_FOR_HIGHER, _FIRST_FORFEIT = range(4)


class Results(NamedTuple):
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


class Pairs:
    """A pair's row is given to it when it first meets. Its bots are kept with the lower first."""

    def __init__(self, bots: int, most: int) -> None:
        self.count = 0
        self._row_of = np.zeros((bots, bots), np.int32)  # one more than the row; 0 for none
        self._bots = np.zeros((most, 2), np.int32)
        self._results = np.zeros((most, 3), np.int32)  # the lower bot's, without void matches
        self._void = np.zeros(most, np.int32)
        self._examples = np.zeros((4, most), np.uint32)
        self._merits = np.zeros((4, most), np.float32)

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

    def add(self, numbers: Ints, players: Ints, table: NDArray[Any]) -> tuple[Ints, Ints]:
        """Returns each rated match's pair, and the half points that the lower bot took."""
        rows = self.rows_for(players.min(axis=1), players.max(axis=1))
        outcomes, forfeited = table["outcome"], table["forfeited"]
        lower_won = outcomes == players.argmin(axis=1)
        results = np.where(outcomes == DRAW, _DRAWN, np.where(lower_won, _WON, _LOST))
        rated = outcomes != VOID
        np.add.at(self._results.reshape(-1), 3 * rows[rated] + results[rated], np.int32(1))
        np.add.at(self._void, rows[~rated], np.int32(1))

        margins = np.abs(table["totals"][:, 0] - table["totals"][:, 1])
        for kind, eligible, merits in (
            (_CLOSEST, ~forfeited, -margins),
            (_WIDEST_FOR_LOWER, ~forfeited & (results == _WON), margins),
            (_WIDEST_FOR_HIGHER, ~forfeited & (results == _LOST), margins),
            (_FIRST_FORFEIT, forfeited, np.zeros_like(margins)),
        ):
            self._keep_best(kind, rows[eligible], numbers[eligible], merits[eligible])
        return rows[rated], _LOST - results[rated]

    def results(self, bot: int, other: int) -> Results:
        """`bot`'s record against `other`. Both lose where both were at fault."""
        if (row := self._row(bot, other)) < 0:
            return Results()
        wins, draws, losses = self._results[row, :: 1 if bot < other else -1].tolist()
        return Results(wins, draws, losses + int(self._void[row]))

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
