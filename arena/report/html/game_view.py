"""What the page shows of one game."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from arena.analysis.mistakes import Accuracy
from arena.analysis.pairs import Examples
from arena.analysis.ranking import Standing
from arena.analysis.summary import GameSummary, Summary
from arena.analysis.tally import BotTally
from arena.report.html import charts


class BotView(NamedTuple):
    place: int  # among the game's entrants
    row: Standing
    tally: BotTally
    accuracy: Accuracy | None


class GameView:
    """A game's figures, with the bots that are shown in detail in order of rank."""

    def __init__(self, summary: Summary, game: GameSummary, detailed: int) -> None:
        self.name, self.tally, self.ranking = game.name, game.tally, game.ranking
        self.mistakes = game.mistakes
        places = {summary.entries[bot].name: place for place, bot in enumerate(game.tally.entrants)}
        self.bots = [
            BotView(
                place := places[row.bot],
                row,
                game.tally.bot(place),
                game.mistakes.bots[place] if game.mistakes else None,
            )
            for row in game.ranking[:detailed]
        ]
        self.trend = charts.trend(
            game.skills.history, [(bot.row.bot, bot.place) for bot in self.bots]
        )

    def pair_matches(self) -> dict[str, Examples]:
        """By the two bots' ranks, the best first, and from its side."""
        return {
            f"{upper.row.rank}-{lower.row.rank}": examples
            for rank, lower in enumerate(self.bots)
            for upper in self.bots[:rank]
            if any(examples := self.tally.pairs.examples(upper.place, lower.place))
        }

    def wanted_replays(self) -> Iterator[int]:
        """Taking turns: the leading pairs' matches, the forfeits, and the worst mistakes."""
        pairs = (number for matches in self.pair_matches().values() for number in matches)
        forfeits = (fault.first_match for bot in self.bots for fault in bot.tally.faults)
        worst = (bot.accuracy.worst_moves for bot in self.bots if bot.accuracy)
        mistakes = (blunder.match for blunder in chain(*zip_longest(*worst)) if blunder)
        return filter(None, chain.from_iterable(zip_longest(pairs, forfeits, mistakes)))
