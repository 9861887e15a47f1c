"""Each game's TrueSkill ratings, and how they stood as the rounds went by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from arena.ratings import whole_run
from arena.referee.record import DRAW, VOID
from arena.report.analysis.tally import GameTally, Page, pages_by_game
from arena.store.database import Database
from arena.store.settings import ONLINE

History = list[tuple[int, list[float]]]  # the means after some rounds


@dataclass(frozen=True)
class Skills:
    """Of a game's entrants."""

    means: list[float]
    sigmas: list[float]
    draw_probability: float
    history: Callable[[], History]  # only the page needs it, and it may take a fit for each point


def rate_skills(database: Database, tallies: Sequence[GameTally]) -> list[Skills]:
    if database.settings.rating != ONLINE:
        return list(map(_fitted, tallies))
    # A second pass, since each update needs the whole run's share of draws.
    games = list(map(_Online, tallies))
    for game, page in pages_by_game(database):
        games[game].add(page)
    return [game.skills() for game in games]


def _fitted(tally: GameTally) -> Skills:
    records = tally.pairs.rated.astype(float)
    draws = whole_run.draw_probability(records)
    means, sigmas = whole_run.fit(len(tally.entrants), tally.pairs.bots, records, draws)
    return Skills(means.tolist(), sigmas.tolist(), draws, cache(partial(_refitted, tally, draws)))


def _refitted(tally: GameTally, draws: float) -> History:
    history, means = [], None
    for round_, records in tally.records_so_far():
        means, _ = whole_run.fit(len(tally.entrants), tally.pairs.bots, records, draws, means)
        history.append((round_, means.tolist()))
    return history


class _Online:
    def __init__(self, tally: GameTally) -> None:
        from arena.ratings.online import SkillTable  # the package is slow to import

        self._draws = whole_run.draw_probability(tally.pairs.rated.astype(float))
        self._table = SkillTable(len(tally.entrants), self._draws)
        self._step, self._round = tally.rounds_a_checkpoint, 0
        self._history: History = []

    def add(self, page: Page) -> None:
        update, rounds, outcomes = self._table.update, page.table["round"], page.table["outcome"]
        for round_, outcome, (first, second) in zip(
            rounds.tolist(), outcomes.tolist(), page.players.tolist(), strict=True
        ):
            if round_ != self._round:
                if self._round and self._round % self._step == 0:
                    self._history.append((self._round, self._table.means()))
                self._round = round_
            if outcome == 1:
                update(second, first, False)
            elif outcome != VOID:
                update(first, second, outcome == DRAW)

    def skills(self) -> Skills:
        means = self._table.means()
        history = [*self._history, (self._round, means)] if self._round else []
        return Skills(means, self._table.sigmas(), self._draws, lambda: history)
