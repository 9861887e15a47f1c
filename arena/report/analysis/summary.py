"""Everything that a report says about a run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from arena.botside.params import read_values
from arena.entries.entry import Entry
from arena.pairing.choice import knockout_seeds
from arena.pairing.knockout import Bracket, Tie
from arena.ratings.repeats import fingerprint
from arena.ratings.scores import student
from arena.ratings.sequential import STRONGER, UNDECIDED, Hypotheses, SequentialTest
from arena.ratings.skill import parameters
from arena.report.analysis.mistakes import Mistakes, find_mistakes
from arena.report.analysis.ranking import (
    OVERALL_METHOD,
    Rated,
    Skills,
    Standing,
    rate_game,
    rate_overall,
    rate_skills,
    standings,
    tenths,
)
from arena.report.analysis.tally import GameTally, tally_run
from arena.store.database import Database
from arena.store.settings import (
    KNOCKOUT,
    SCORE,
    Settings,
    anchor_among,
    check_order,
)

REPORT_FORMAT = 1  # of the JSON, which is not the database's


@dataclass(frozen=True)
class TieSummary:
    """Each list has the better seed first, and has one item for a bye."""

    bots: list[str]
    seeds: list[int]
    points: list[float]
    card_points: list[int]
    winner: str | None  # None while it is open
    decided_by: str | None
    matches: list[int]


@dataclass(frozen=True)
class Stage:
    stage: str  # its name
    ties: list[TieSummary]  # empty until the stage before is decided


def bracket_of(database: Database, game: int, entrants: list[int]) -> list[Stage]:
    names = database.names
    bracket = Bracket(knockout_seeds(database.settings, entrants, names), database.settings.rounds)
    for record in database.records():
        if record.game == game:
            bracket.add(record)
    bracket.advance_to(bracket.stage_count - 1)

    def summary(tie: Tie) -> TieSummary:
        result = tie.result()
        return TieSummary(
            bots=[names[bot] for bot in tie.bots],
            seeds=[bracket.seeds[bot] for bot in tie.bots],
            points=tie.points(),
            card_points=tie.card_points(),
            winner=result and names[result[0]],
            decided_by=result and result[1],
            matches=sorted(record.match for record in tie.records.values()),
        )

    stages = bracket.stages + [[]] * (bracket.stage_count - len(bracket.stages))
    return [
        Stage(_name(2 ** (len(stages) - number)), list(map(summary, ties)))
        for number, ties in enumerate(stages)
    ]


def stages_won(bracket: list[Stage]) -> dict[str, float]:
    """How far each bot got. One that is still in has half a stage more than one that went out."""
    won: dict[str, float] = {}
    for number, stage in enumerate(bracket):
        for tie in stage.ties:
            for bot in tie.bots:
                won[bot] = number + (1.5 if bot == tie.winner else 0 if tie.winner else 0.5)
    return won


def _name(bots: int) -> str:
    return {2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}.get(bots, f"Last {bots}")


@dataclass(frozen=True)
class Gap:
    """The first of two bots' lead over the second."""

    bot: str
    opponent: str
    elo: float
    elo_low: float
    elo_high: float


@dataclass(frozen=True)
class GameSummary:
    name: str
    tally: GameTally
    skills: Skills
    ranking: list[Standing]
    mistakes: Mistakes | None
    bracket: list[Stage] | None
    gap: Gap | None  # where only two played


@dataclass(frozen=True)
class DuelResult:
    """The Elo figures and the mean margin are the challenger's lead over its opponent."""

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
    forfeits: int
    opponent_forfeits: int
    by: str
    margin: float
    margin_low: float
    margin_high: float
    distinct: int  # of its matches

    @property
    def lead(self) -> tuple[float, float, float]:
        """In the measure that was tested, with its interval."""
        if self.by == SCORE:
            return self.margin, self.margin_low, self.margin_high
        return self.elo, self.elo_low, self.elo_high

    def stronger(self, claims: Hypotheses) -> str | None:
        """Whoever is shown to be the stronger. The verdict's words and the ranking both go by it.

        The test settles that where it was of no lead at all. Otherwise the interval must.
        """
        lead, low, high = self.lead
        if self.verdict == STRONGER and claims.elo0 >= 0:
            return self.challenger if lead > 0 else None
        if claims.elo0 == 0:
            return self.opponent if self.verdict != UNDECIDED and high < 0 else None
        return self.challenger if low > 0 else self.opponent if high < 0 else None


def duel_json(duel: DuelResult | None, seed: int) -> dict[str, Any]:
    """What `arena duel --format json` prints."""
    return (asdict(duel) if duel else {"verdict": UNDECIDED, "matches": 0}) | {"seed": seed}


@dataclass(frozen=True)
class Summary:
    settings: Settings
    entries: list[Entry]
    provenance: dict[str, Any]
    not_enforced: list[str]
    by: str
    anchor: str | None
    matches: int  # those that are ranked
    stored: int
    planned: int | None  # unknown until the trials are over
    games: list[GameSummary]
    overall: list[Standing] | None
    duel: DuelResult | None

    @property
    def complete(self) -> bool:
        return self.stored == self.planned

    @property
    def idle(self) -> list[Entry]:
        """The bots that enter none of the games."""
        playing = {bot for game in self.games for bot in game.tally.entrants}
        return [entry for bot, entry in enumerate(self.entries) if bot not in playing]

    @property
    def sandbox(self) -> str:
        if self.settings.limits.sandbox == "off":
            return "off"
        return "partial" if self.not_enforced else "full"

    def game_of(self, ranking: Sequence[Standing]) -> GameSummary | None:
        """None for the overall ranking."""
        return next((game for game in self.games if game.ranking is ranking), None)

    def to_json(self) -> dict[str, Any]:
        """No timing and no date, so that one seed gives one report."""
        settings = self.settings
        overall = list(map(asdict, self.overall or []))
        return {
            "format": REPORT_FORMAT,
            "seed": settings.seed,
            "rounds": settings.rounds,
            "seats": settings.seats,
            "complete": self.complete,
            "sandbox": self.sandbox,
            "not_enforced": self.not_enforced,
            "matches": self.matches,
            "stored": self.stored,
            "by": self.by,
            "anchor": self.anchor,
            "pairing": settings.pairing,
            "gauntlet": settings.gauntlet,
            "gauntlets": settings.gauntlets,
            "limits": asdict(settings.limits),
            "versions": self.provenance["versions"],
            "bots": [
                {
                    "bot": entry.name,
                    "house": entry.house,
                    "sha256": entry.digest,
                    "params": read_values(entry.params),
                }
                for entry in self.entries
            ],
            "games": [self._game_json(game) for game in self.games],
            "overall": {"method": OVERALL_METHOD, "ranking": overall} if overall else None,
            "duel": self.duel and asdict(self.duel),
        }

    def _game_json(self, game: GameSummary) -> dict[str, Any]:
        names = [self.entries[bot].name for bot in game.tally.entrants]
        return {
            "game": game.name,
            "matches": game.tally.matches,
            "distinct": game.tally.distinct,
            "one_start": game.tally.one_start,
            "trueskill": parameters(game.skills.draw_probability)
            | {"method": self.settings.rating},
            "ranking": list(map(asdict, game.ranking)),
            "head_to_head": [
                {"bot": names[bot], "opponent": names[other], **results._asdict()}
                | ({"score": game.tally.pairs.score(bot, other)} if self.by == SCORE else {})
                for bot, other, results in game.tally.pairs.every_record()
            ],
            "faults": [
                {"bot": name, **asdict(fault)}
                for place, name in enumerate(names)
                for fault in game.tally.bot(place).faults
            ],
            "mistakes": game.mistakes and game.mistakes.to_json(),
            "gap": game.gap and asdict(game.gap),
            "bracket": game.bracket and list(map(asdict, game.bracket)),
        }


def summarise(
    database: Database,
    by: str | None = None,
    anchor: str | None = None,
    *,
    with_mistakes: bool = True,
) -> Summary:
    """The order and the anchor are the run's own, unless they are given."""
    settings = database.settings
    check_order(by := settings.by if by is None else by)
    anchor = anchor_among(anchor, database.names) or settings.anchor
    games, rated = [], []
    won_in_all: defaultdict[str, float] = defaultdict(float)
    tallies, is_knockout = tally_run(database, by_score=by == SCORE), settings.pairing == KNOCKOUT
    for index, skills in enumerate(rate_skills(database, tallies)):
        if not (tally := tallies[index]).entrants:
            continue
        rated.append(rate_game(database, tally, skills, settings.seed + index))
        mistakes = find_mistakes(database, index, tally) if with_mistakes else None
        bracket = bracket_of(database, index, tally.entrants) if is_knockout else None
        won = stages_won(bracket or [])
        for name, stages in won.items():
            won_in_all[name] += stages
        ranking = standings(rated[-1], by, won, anchor)
        gap = _gap(rated[-1], ranking)
        games.append(GameSummary(tally.name, tally, skills, ranking, mistakes, bracket, gap))
    overall = rate_overall(rated)
    duel = _duel(database, rated[0]) if settings.duel and rated else None
    if duel and settings.duel and (by == SCORE) == (duel.by == SCORE):
        _agree_with(duel.stronger(settings.duel), games[0].ranking)
    return Summary(
        settings=settings,
        entries=database.entries,
        provenance=database.provenance,
        not_enforced=database.not_enforced,
        by=by,
        anchor=anchor,
        stored=database.count(),
        matches=sum(game.tally.matches for game in games),
        planned=database.planned,
        games=games,
        overall=standings(overall, by, won_in_all, anchor) if overall else None,
        duel=duel,
    )


def _gap(rated: Rated, ranking: list[Standing]) -> Gap | None:
    if len(ranking) != 2 or not ranking[0].rated:
        return None
    first = int(rated.entrants[1].entry.name == ranking[0].bot)
    return Gap(ranking[0].bot, ranking[1].bot, *map(tenths, rated.strengths.gap(first, 1 - first)))


def _agree_with(stronger: str | None, ranking: list[Standing]) -> None:
    """A duel's test, and not the resampling, says whether its leader is clear of the other."""
    clear = ranking[0].bot == stronger
    more_rounds = None if clear else ranking[0].rounds_to_settle
    ranking[0] = replace(ranking[0], clear_of_next=clear, rounds_to_settle=more_rounds)


def _duel(database: Database, rated: Rated) -> DuelResult:
    place = int(rated.entrants[1].entry.name == database.settings.gauntlet)
    challenger, opponent = rated.entrants[place], rated.entrants[1 - place]
    assert database.settings.duel and database.lineup
    by, tested = database.settings.by, database.lineup.gauntlets[0]
    test = SequentialTest(database.settings.duel, by_score=by == SCORE)
    one_start = database.settings.has_one_start(0)
    for record in database.records():
        moves = fingerprint(record) if one_start else None
        test.add(record.half_points(tested), record.margin(tested), moves)
    names = challenger.entry.name, opponent.entry.name
    gap, forfeits = rated.strengths.gap(place, 1 - place), (challenger.forfeits, opponent.forfeits)
    result = duel_result(test, by, names, gap, forfeits)
    # A failed trial gives no verdict, even in a stored duel that was played on after one.
    return replace(result, verdict=UNDECIDED) if database.lineup.failed_trials else result


def duel_result(
    test: SequentialTest,
    by: str,
    names: tuple[str, str],
    elo_gap: tuple[float, float, float],
    forfeits: tuple[int, int],
) -> DuelResult:
    (mean, square), rated_matches = test.margins.moments(), min(test.margins.matches, test.distinct)
    variance = max(square - mean**2, 0) / (rated_matches - 1) if rated_matches > 1 else square
    error = student(rated_matches) * variance**0.5
    losses, draws, wins = test.counts
    elo, elo_low, elo_high = map(tenths, elo_gap)
    margin, low, high = (round(each, 4) + 0.0 for each in (mean, mean - error, mean + error))
    return DuelResult(
        verdict=test.verdict,
        challenger=names[0],
        opponent=names[1],
        matches=test.matches,
        wins=wins,
        draws=draws,
        losses=losses,
        elo=elo,
        elo_low=elo_low,
        elo_high=elo_high,
        llr=round(test.ratio, 3),
        forfeits=forfeits[0],
        opponent_forfeits=forfeits[1],
        by=by,
        margin=margin,
        margin_low=low,
        margin_high=high,
        distinct=test.distinct,
    )
