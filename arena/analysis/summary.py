"""Everything that a report says about a run."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from arena.analysis.mistakes import Mistakes, find_mistakes
from arena.analysis.ranking import (
    ORDERS,
    OVERALL_METHOD,
    Rated,
    Standing,
    rate_game,
    rate_overall,
    standings,
    tenths,
)
from arena.analysis.skills import Skills, rate_skills
from arena.analysis.tally import GameTally, tally_run
from arena.entries.entry import Entry
from arena.errors import UsageError
from arena.ratings.graph import Ints, links_between_parts
from arena.ratings.sequential import SequentialTest
from arena.ratings.whole_run import parameters
from arena.store.database import Database
from arena.store.settings import Lineup, Settings

REPORT_FORMAT = 1  # of the JSON, which is not the database's


@dataclass(frozen=True)
class GameSummary:
    name: str
    tally: GameTally
    skills: Skills
    ranking: list[Standing]
    mistakes: Mistakes | None


@dataclass(frozen=True)
class Duel:
    """The Elo figures are the challenger's lead over its opponent."""

    verdict: str
    challenger: str
    opponent: str
    matches: int
    wins: int
    draws: int
    losses: int
    elo: float
    elo_low: float
    elo_high: float
    llr: float


@dataclass(frozen=True)
class Summary:
    settings: Settings
    entries: list[Entry]
    provenance: dict[str, Any]
    not_enforced: list[str]
    by: str
    matches: int
    planned: int | None  # unknown until the trials are over
    games: list[GameSummary]
    overall: list[Standing] | None
    duel: Duel | None

    @property
    def complete(self) -> bool:
        return self.matches == self.planned

    @property
    def playing(self) -> int:
        """How many bots enter any of the games."""
        return len({bot for game in self.games for bot in game.tally.entrants})

    @property
    def sandbox(self) -> str:
        return (
            "off"
            if self.settings.limits.sandbox == "off"
            else "partial"
            if self.not_enforced
            else "full"
        )

    def to_json(self) -> dict[str, Any]:
        """No timing and no date, so that one seed gives one report."""
        settings = self.settings
        overall = self.overall and {"method": OVERALL_METHOD, "ranking": _rows(self.overall)}
        return {
            "format": REPORT_FORMAT,
            "seed": settings.seed,
            "rounds": settings.rounds,
            "complete": self.complete,
            "sandbox": self.sandbox,
            "not_enforced": self.not_enforced,
            "matches": self.matches,
            "by": self.by,
            "gauntlet": settings.gauntlet,
            "gauntlets": settings.gauntlets,
            "limits": asdict(settings.limits),
            "versions": self.provenance["versions"],
            "bots": [
                {"bot": entry.name, "house": entry.house, "sha256": entry.digest}
                for entry in self.entries
            ],
            "games": [self._game_json(game) for game in self.games],
            "overall": overall,
            "duel": self.duel and asdict(self.duel),
        }

    def _game_json(self, game: GameSummary) -> dict[str, Any]:
        names = [self.entries[bot].name for bot in game.tally.entrants]
        return {
            "game": game.name,
            "matches": game.tally.matches,
            "trueskill": parameters(game.skills.draw_probability)
            | {"method": self.settings.rating},
            "ranking": _rows(game.ranking),
            "head_to_head": [
                {"bot": names[bot], "opponent": names[other], **results._asdict()}
                for bot, other, results in game.tally.pairs.every_record()
            ],
            "faults": [
                {"bot": name, **asdict(fault)}
                for place, name in enumerate(names)
                for fault in game.tally.bot(place).faults
            ],
            "mistakes": game.mistakes and asdict(game.mistakes),
        }


def summarise(database: Database, by: str = ORDERS[0], *, with_mistakes: bool = True) -> Summary:
    if by not in ORDERS:
        raise UsageError(f"A ranking is by trueskill or by points, not by '{by}'.")
    settings, lineup = database.settings, database.lineup
    games, rated = [], []
    tallies = tally_run(database)
    for index, (tally, skills) in enumerate(
        zip(tallies, rate_skills(database, tallies), strict=True)
    ):
        if lineup and tally.entrants:
            pairs = _linked_pairs(settings, lineup, index, tally)
            rated.append(rate_game(tally, skills, database.entries, pairs, settings.seed + index))
            mistakes = find_mistakes(database, index, tally) if with_mistakes else None
            games.append(GameSummary(tally.name, tally, skills, standings(rated[-1], by), mistakes))
    overall = rate_overall(rated)
    return Summary(
        settings=settings,
        entries=database.entries,
        provenance=database.provenance,
        not_enforced=database.not_enforced,
        by=by,
        matches=sum(game.tally.matches for game in games),
        planned=database.planned,
        games=games,
        overall=standings(overall, by) if overall else None,
        duel=_duel(database, rated[0]) if settings.duel and rated else None,
    )


def _linked_pairs(settings: Settings, lineup: Lineup, game: int, tally: GameTally) -> Ints:
    """Those that have met, and enough more to hold the field together, in order."""
    if settings.links_every_pair:
        return np.searchsorted(tally.entrants, list(lineup.pairs(game)))
    met = tally.pairs.bots
    pairs = np.concatenate([met, links_between_parts(len(tally.entrants), met)])
    return pairs[np.lexsort(pairs.T[::-1])]


def _rows(ranking: list[Standing]) -> list[dict[str, Any]]:
    return [asdict(row) for row in ranking]


def _duel(database: Database, rated: Rated) -> Duel:
    names = [bot.entry.name for bot in rated.contenders]
    challenger = int(names[1] == database.settings.gauntlet)
    assert database.settings.duel and database.lineup
    test = SequentialTest(database.settings.duel)
    for record in database.records():
        test.add(record.half_points(database.lineup.gauntlets[0]))
    losses, draws, wins = test.counts
    elo, low, high = map(tenths, rated.strengths.gap(challenger, 1 - challenger))
    return Duel(
        test.verdict,
        names[challenger],
        names[1 - challenger],
        test.matches,
        wins,
        draws,
        losses,
        elo,
        low,
        high,
        round(test.ratio, 3),
    )
