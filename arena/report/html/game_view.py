"""What the page shows of one game."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from arena.ratings.fitting import Ints
from arena.report.analysis.knockout import TieSummary
from arena.report.analysis.mistakes import Accuracy
from arena.report.analysis.pairs import Examples, Results
from arena.report.analysis.ranking import Standing
from arena.report.analysis.summary import GameSummary, Summary
from arena.report.analysis.tally import BotTally
from arena.report.html import charts

_LISTED_OPPONENTS = 24


class Opponent(NamedTuple):
    row: Standing
    results: Results  # from the side of the bot that met it
    examples: Examples


class BotView(NamedTuple):
    row: Standing
    tally: BotTally
    accuracy: Accuracy | None
    met: dict[int, Opponent]  # by rank: all who are shown in detail, and the nearest of the rest

    @property
    def nearest(self) -> list[Opponent]:
        """The opponents to list, the nearest in rank first."""
        ranks = sorted(self.met, key=lambda rank: abs(rank - self.row.rank))
        return [self.met[rank] for rank in ranks[:_LISTED_OPPONENTS]]


class GameView:
    """The first `detailed` bots are shown in full, and the others, up to `listed`, in brief."""

    def __init__(self, summary: Summary, game: GameSummary, detailed: int, listed: int) -> None:
        self.name, self.tally, self.ranking = game.name, game.tally, game.ranking
        # Addresses need a number for each bot, so from here on no two share a rank.
        self._rows = [replace(row, rank=line) for line, row in enumerate(game.ranking, 1)]
        self.mistakes, self._listed = game.mistakes, listed
        places = {summary.entries[bot].name: place for place, bot in enumerate(game.tally.entrants)}
        self._places = [places[row.bot] for row in game.ranking]  # among the entrants, by rank
        self._ranks = np.argsort(self._places) + 1  # by place
        self._meetings = self._rated_meetings(detailed)
        self.bots = [self._view(row, detailed) for row in self._rows[:detailed]]
        self._briefs = self._in_brief()
        self.bracket = game.bracket or []
        self._detailed_ranks = {bot.row.bot: bot.row.rank for bot in self.bots}
        self.trend = charts.trend(
            game.skills.history(), [(bot.row.bot, self._place(bot.row)) for bot in self.bots]
        )

    def pair_of(self, tie: TieSummary) -> str:
        """The ranks in the address of a tie's matches, if the page lists them."""
        first, second = (self._detailed_ranks.get(bot, 0) for bot in (tie.bots[0], tie.bots[-1]))
        return f"{first}-{second}" if first and second in self.bots[first - 1].met else ""

    def lists(self, names: Mapping[str, int]) -> dict[str, Any]:
        """For `templates/lists.js`. A pair is known by its ranks, the better first."""
        pairs = {}
        for bot in self.bots:
            for rank, (row, (wins, draws, losses), examples) in bot.met.items():
                if rank > bot.row.rank:
                    beaten = self.tally.pairs.results(self._place(row), self._place(bot.row)).wins
                    record = [wins, draws, beaten, losses - beaten]
                    pairs[f"{bot.row.rank}-{rank}"] = [*record, *examples]
        bots = [names[row.bot] for row in self.ranking[: self._listed]]
        return {"name": self.name, "bots": bots, "pairs": pairs, "briefs": self._briefs}

    def wanted_replays(self) -> Iterator[int]:
        """The most telling first. The bots take turns, so that each has its share of the room."""
        met = [[*bot.nearest, *bot.met.values()] for bot in self.bots]
        losses = ([_a_loss(other) for other in own if other.results.losses] for own in met)
        forfeits = ([fault.first_match for fault in bot.tally.faults] for bot in self.bots)
        mistakes = (
            [blunder.match for blunder in bot.accuracy.worst_moves]
            for bot in self.bots
            if bot.accuracy
        )
        turns = zip_longest(*losses, *forfeits, *mistakes)
        in_brief = (forfeit or loss for loss, forfeit, _ in self._briefs.values())
        others = (number for own in met for other in own for number in other.examples)
        return filter(None, chain(next(turns, ()), in_brief, chain.from_iterable(turns), others))

    def _place(self, row: Standing) -> int:
        return self._places[row.rank - 1]

    def _rated_meetings(self, detailed: int) -> Ints:
        """The two ranks, in order, of each pair that sets a detailed bot against another."""
        pairs = self.tally.pairs
        first, second = (self._ranks <= detailed)[pairs.bots.T]
        rows = np.flatnonzero(first != second)
        return np.sort(self._ranks[pairs.bots[rows[pairs.rated[rows].any(axis=1)]]], axis=1)

    def _view(self, row: Standing, detailed: int) -> BotView:
        place, pairs, met = self._place(row), self.tally.pairs, {}
        beyond = np.sort(self._meetings[self._meetings[:, 0] == row.rank, 1])
        beyond = beyond[beyond <= self._listed][:_LISTED_OPPONENTS]
        for other in [*self._rows[:detailed], *(self._rows[rank - 1] for rank in beyond)]:
            results = pairs.results(place, self._place(other))
            if results.matches:
                examples = pairs.examples(place, self._place(other))
                met[other.rank] = Opponent(other, results, examples)
        accuracy = self.mistakes.bots[place] if self.mistakes else None
        return BotView(row, self.tally.bot(place), accuracy, met)

    def _in_brief(self) -> dict[int, tuple[int, int, str]]:
        """By rank: a match that the bot lost, its first forfeit, and the reason for that."""
        pairs, briefs = self.tally.pairs, {}
        beaten_by = np.arange(len(self._places))  # itself, if nobody
        for side, losses in enumerate((pairs.rated[:, 2], pairs.rated[:, 0])):
            lost = pairs.bots[losses > 0]
            beaten_by[lost[:, side]] = lost[:, 1 - side]
        for row in self._rows[len(self.bots) : self._listed]:
            place = self._place(row)
            loss = pairs.examples(place, int(beaten_by[place])).widest_loss
            fault = self.tally.bot(place).faults[0] if row.forfeits else None
            briefs[row.rank] = (loss, fault.first_match, fault.reason) if fault else (loss, 0, "")
        return briefs


def _a_loss(opponent: Opponent) -> int:
    return opponent.examples.widest_loss or opponent.examples.first_forfeit
