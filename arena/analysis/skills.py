"""Each game's TrueSkill ratings, and how they stood as the rounds went by."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.analysis.tally import GameTally, Page, pages_by_game
from arena.ratings.online import SkillTable, fit_draw_probability
from arena.referee.record import DRAW, VOID
from arena.store.database import Database

_CHECKPOINTS = 60


class Skills(NamedTuple):
    """Of a game's entrants."""

    means: list[float]
    sigmas: list[float]
    parameters: dict[str, float]
    history: list[tuple[int, list[float]]]  # the means after some rounds


def rate_online(database: Database, tallies: Sequence[GameTally]) -> list[Skills]:
    """A second pass, since each update needs the whole run's share of draws."""
    games = [_Online(tally) for tally in tallies]
    for game, page in pages_by_game(database):
        games[game].add(page)
    return [game.skills() for game in games]


class _Online:
    def __init__(self, tally: GameTally) -> None:
        rated = tally.pairs.rated
        draws = fit_draw_probability(int(rated[:, 1].sum()), int(rated.sum()))
        self._table = SkillTable(len(tally.entrants), draws)
        self._step, self._round = max(1, tally.last_round // _CHECKPOINTS), 0
        self._history: list[tuple[int, list[float]]] = []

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
        return Skills(means, self._table.sigmas(), self._table.parameters, history)
