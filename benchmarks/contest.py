"""A contest's ladder: how soon a new version finds its place, and how a large one reads."""

import contextlib
import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from math import log
from pathlib import Path
from random import Random

import numpy as np

from arena.contest.handing_in.versions import (
    ACCEPTED,
    Origin,
    add_version,
    columns_for,
    current_versions,
    store_files,
)
from arena.contest.ladder.playing import read_contenders
from arena.contest.ladder.standings import Ratings, refit
from arena.contest.ladder.storing import Played, store_matches
from arena.contest.opening import open_contest
from arena.contest.people.teams import entered_teams
from arena.entries.candidate import Candidate
from arena.games.registry import load_game
from arena.pairing.ladder import PROVISIONAL_MATCHES, Contender, LadderPairing
from arena.ratings.elo import ELO, fit_ladder, on_steady_scale
from arena.referee.match import Match
from arena.referee.record import DRAW, NO_ROUND, Hand, Record
from benchmarks.bench import ARENA, Figure, at_least, at_most, cost_of, write_bot

TEAMS, VERSIONS, MATCHES = 200, 10, 1_000_000
_REFIT_EVERY = 50  # matches, on average
_FIELD, _SPREAD, _DRAWS = 40, 600, 0.1
TABLES = (  # the seats, whether by score, the teams, and how many such ladders
    ("four seats, 3 teams", 4, False, 3, 200),
    ("four seats, 6 teams", 4, False, 6, 100),
    ("four seats, 30 teams", 4, False, 30, 20),
    ("two seats by score, 6 teams", 2, True, 6, 100),
    ("two seats by score, 30 teams", 2, True, 30, 20),
    ("four seats by score, 6 teams", 4, True, 6, 100),
    ("four seats by score, 30 teams", 4, True, 30, 20),
)
_TABLE = """\
import arena

RANK_BY, OPENING = "{}", 1

class Table(arena.Position):
    player, legal_moves, scores = 0, (), (0,) * {}

def start():
    return Table()
"""


def ladder() -> Iterator[Figure]:
    trials = np.array([each for seed in range(20) for each in _new_versions(Random(seed), 50)])
    misses, inside = trials.T
    title = f"new versions within 3 places after 60 matches, of {len(trials):,}"
    yield at_least(title, float(np.mean(misses <= 3)), 0.9, "{:.1%}")
    yield Figure("their 95% intervals that hold the truth", f"{inside.mean():.1%}")
    fill_contest(Path("large"))
    with contextlib.chdir("large"):
        command = ARENA, "contest", "standings", "--format", "json"
        title = f"standings, with {MATCHES:,} matches and {TEAMS * VERSIONS:,} versions"
        yield at_most(title, min(cost_of(*command).seconds for _ in range(3)), 2, "{:.2f} s")
        with open_contest(Path(), print) as contest:
            contest.database.run("UPDATE periods SET fitted_matches = 0")
        yield at_most(
            "the same, with a fit owed, as after a kill", cost_of(*command).seconds, 2, "{:.2f} s"
        )
        yield Figure(
            "writing site/", f"{cost_of(ARENA, 'contest', 'publish', '--undo').seconds:.1f} s"
        )
        yield Figure(
            "feedback for every team", f"{cost_of(ARENA, 'contest', 'feedback').seconds:.0f} s"
        )
        yield Figure("the database", f"{Path('contest.sqlite').stat().st_size / 2**20:.0f} MB")


def weeks() -> Iterator[Figure]:
    """Does a figure stay within its interval as the weeks go by, on this scale and a baseline's?"""
    results = [each for seed in range(40) for each in _over_weeks(Random(seed))]
    for scale, title in enumerate(("held steady", "with the first baseline at 0")):
        moved, stayed, held = np.array([each[scale] for each in results]).T
        yield Figure(f"{title}: within its interval a week later", f"{stayed.mean():.1%}")
        yield Figure(
            f"{title}: its move in that week, the median and the worst",
            f"{np.median(moved):.0f} and {moved.max():.0f} Elo",
        )
        yield Figure(f"{title}: intervals that hold the truth", f"{held.mean():.1%}")


def tables() -> Iterator[Figure]:
    """Do the intervals hold with four seats, and by score, as teams come and replace their bots?"""
    for title, seats, by_score, teams, ladders in TABLES:
        rng = Random(title)
        held = [each for _ in range(ladders) for each in _at_tables(rng, seats, by_score, teams)]
        yield Figure(f"{title}: intervals that hold, of {len(held):,}", f"{np.mean(held):.1%}")


def _at_tables(rng: Random, seats: int, by_score: bool, teams: int) -> list[bool]:
    """The real pairing, sums and fit. Half of the teams enter late, and a third replace their bots.

    A total is a bot's skill and its luck, which is Gumbel's, so that a pair's odds are Elo's.
    By score, each rival adds what it gives to everybody, and what it gives to that bot alone.
    """
    folder, numbers = Path(f"tables-{rng.getrandbits(64)}"), count(1)
    start_contest(folder, teams, game="table.py", baselines=[])
    (folder / "table.py").write_text(_TABLE.format("score" if by_score else "wins", seats))
    skills = defaultdict[int, float](lambda: rng.gauss(0, 1))
    gifts = defaultdict[object, float](lambda: rng.gauss(0, 0.7) * by_score)

    def expected(own: int, table: Iterable[int]) -> float:
        return skills[own] + sum(gifts[each] + gifts[own, each] for each in table if each != own)

    with open_contest(folder, print) as contest, contest.database.transaction():
        everyone = entered_teams(contest)
        for entering in everyone[: teams // 2], everyone[teams // 2 :], everyone[::3]:
            for team in entering:
                add_version(contest, team.id, Origin(), status=ACCEPTED)
            pairing, played = LadderPairing(rng, seats, by_score=by_score), []
            pairing.set_field(read_contenders(contest, current_versions(contest)), 100)
            while table := pairing.next_table():
                seating = pairing.seating(table, matches := pairing.prolong(table, 4))
                versions = tuple(each.version for each in seating)
                for _ in range(matches):
                    totals = [expected(own, versions) - log(rng.expovariate(1)) for own in versions]
                    hands, timings = [Hand("", tuple(totals))], (None,) * seats
                    record = Record(next(numbers), 0, NO_ROUND, "", versions, hands, {}, timings)
                    played.append(Played(record, (0,) * seats))
                    pairing.learn(table, None)
            store_matches(contest, contest.period, played, by_score=by_score)
            refit(contest)
        ratings, field = Ratings(contest), [each.id for _, each in current_versions(contest)]
    found = [ratings.of(version) for version in field]
    if by_score:
        truth = [
            skills[own]
            + np.euler_gamma
            + (expected(own, field) - skills[own]) * (seats - 1) / (teams - 1)
            for own in field
        ]
        return [
            abs((each.score or 0) - true) < each.margin
            for each, true in zip(found, truth, strict=True)
        ]
    misses = np.array([each.elo for each in found]) - ELO * np.array([skills[own] for own in field])
    errors = np.array([each.error for each in found])
    return list(abs(misses - np.average(misses, weights=1 / errors)) < 1.96 * errors)


def _over_weeks(rng: Random) -> Iterator[list[tuple[float, bool, bool]]]:
    """For each week and each version that stays through the next, a result on either scale.

    Twenty teams start far above the two baselines and improve, and now and then hand in a dud.
    A steady scale's zero means nothing, so each week's truth is lined up with it on average.
    """
    truth = [-1200, -1000, *(rng.gauss(0, 200) for _ in range(20))]
    field = [Contender(n, n, n < 2, 0, 0, 300) for n in range(len(truth))]
    ladder, shown = _Simulated(rng, field, truth), []
    for week in range(8):
        ladder.play(None)
        for team in rng.sample(range(2, len(field)), 7 * bool(week)):
            field[team] = Contender(len(truth), team, False, 0, field[team].elo, 300)
            truth.append(rng.gauss(-900 if rng.random() < 0.1 else 60 * week, 200))
            ladder.play(None)
        teams = {each.version: (each.elo, 1.96 * each.error) for each in field[2:]}
        misses = [each.elo - truth[each.version] for each in field]
        zero = float(np.average(misses, weights=[1 / each.error for each in field]))
        shown.append((teams, field[0].elo, zero))
    for (teams, baseline, zero), (later, baseline_later, _) in pairwise(shown):
        for version in teams.keys() & later.keys():
            (elo, error), (elo_later, _) = teams[version], later[version]
            yield [
                (moved, moved < error, abs(figure - true) < error)
                for moved, figure, true in (
                    (abs(elo_later - elo), elo, truth[version] + zero),
                    (
                        abs(elo_later - baseline_later - elo + baseline),
                        elo - baseline,
                        truth[version] - truth[0],
                    ),
                )
            ]


class _Simulated:
    """The real pairing and the real fit, with results drawn by lot from the true strengths."""

    def __init__(self, rng: Random, field: list[Contender], truth: list[float]) -> None:
        self._rng, self._field, self._truth, self._pairing = rng, field, truth, LadderPairing(rng)
        self._points = defaultdict[tuple[int, int], list[float]](lambda: [0, 0])
        self._elo = self._errors = np.zeros(0)

    def play(self, watched: Contender | None) -> None:
        """Until all have their share, or that one is no longer provisional."""
        pairing, truth = self._pairing, self._truth
        pairing.set_field(self._field, 100)
        while not (watched and watched.matches == PROVISIONAL_MATCHES) and (
            pair := pairing.next_table()
        ):
            first, second = pair[0].version, pair[1].version
            won = (1, 0, 0.5)[_outcome(self._rng, truth[first] - truth[second])]
            pairing.learn(pair, won)
            for each in pair:
                pairing.note_time(each.version, each.seconds, 1)
            record = self._points[min(first, second), max(first, second)]
            record[first > second] += won
            record[first < second] += 1 - won
            if not self._rng.randrange(_REFIT_EVERY):
                self._fit()
        self._fit()

    def _fit(self) -> None:
        new, (gained, given) = (
            len(self._truth) - len(self._elo),
            np.array([*self._points.values()]).T,
        )
        before, errors = np.append(self._elo, [0] * new), np.append(self._errors, [np.inf] * new)
        current = np.array(sorted(each.version for each in self._field))
        fit = fit_ladder(np.array([*self._points]), gained, given, before, current)
        self._elo, self._errors = on_steady_scale(*fit, before, errors, current)
        for each in self._field:
            each.elo, each.error = self._elo[each.version], self._errors[each.version]


def start_contest(folder: Path, teams: int, **settings: object) -> None:
    folder.mkdir()
    rows = [f"s{number},Student {number}\n" for number in range(teams)]
    (folder / "roster.csv").write_text("id,name\n" + "".join(rows))
    write_settings(folder, **settings)


def write_settings(folder: Path, **settings: object) -> None:
    usual = {"game": "combination", "baselines": ["random", "greedy"], "roster": "roster.csv"}
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in (usual | settings).items()]
    (folder / "arena.toml").write_text("".join(lines))


def fill_contest(folder: Path) -> None:
    """Real matches, reused, under results that are drawn from made-up strengths."""
    rng, bot = Random(1), write_bot("quick").absolute()
    start_contest(folder, TEAMS)
    samples = _sample_matches(rng)
    with open_contest(folder, print) as contest:
        teams, number = entered_teams(contest), 0
        baselines = [(row[0], 0.0) for row in contest.database.rows("SELECT id FROM versions")]
        for week in range(VERSIONS):
            with contest.database.transaction():
                field = list(baselines)
                for team in teams:
                    files = columns_for(store_files(contest, Candidate("quick", "", bot)))
                    handed_in = Origin(submitted_at=time.time() - (VERSIONS - week) * 7 * 86_400)
                    version = add_version(contest, team.id, handed_in, status=ACCEPTED, **files)
                    field.append((version.id, rng.gauss(50 * week, 300)))
                played = []
                for _ in range(MATCHES // VERSIONS):
                    (first, elo0), (second, elo1) = rng.sample(field, 2)
                    number, outcome = number + 1, _outcome(rng, elo0 - elo1)
                    record = rng.choice(samples[outcome])._replace(
                        match=number, players=(first, second)
                    )
                    played.append(Played(record, (0, 0)))
                store_matches(contest, contest.period, played)
        refit(contest)


def _sample_matches(rng: Random) -> dict[int, list[Record]]:
    game, samples = load_game("combination"), defaultdict(list)
    for _ in range(500):
        match = Match(game, deal := game.random_deal(rng))
        while not match.is_over:
            match.play(str(rng.choice(match.state.legal_moves)))
        record = Record(0, 0, NO_ROUND, deal, (0, 1), match.hands, {})
        samples[record.outcome].append(record)
    return samples


def _outcome(rng: Random, lead: float) -> int:
    """Draws are likeliest between equals, and leave the expected share as Elo gives it."""
    share, luck = 1 / (1 + 10 ** (-lead / 400)), rng.random()
    draws = 4 * _DRAWS * share * (1 - share)
    return DRAW if luck < draws else 0 if luck < share + draws / 2 else 1


def _new_versions(rng: Random, uploads: int) -> Iterator[tuple[int, bool]]:
    """For each: by how many places it was out, and whether its interval held its strength.

    A new version's strength has nothing to do with its predecessor's, which is the hardest case.
    """
    truth = [rng.gauss(0, _SPREAD) for _ in range(_FIELD)]
    field = [Contender(n, n, n < 3, 0, 0, 300) for n in range(_FIELD)]
    play = _Simulated(rng, field, truth).play
    for _ in range(uploads):
        play(None)
        team = rng.randrange(3, _FIELD)
        new = field[team] = Contender(len(truth), team, False, 0, field[team].elo, 300)
        truth.append(rng.gauss(0, _SPREAD))
        play(new)
        rank = sum(each.elo > new.elo for each in field)
        true_rank = sum(truth[each.version] > truth[-1] for each in field)
        shift = np.average(
            [each.elo - truth[each.version] for each in field],
            weights=[each.matches**0.5 for each in field],
        )
        yield abs(rank - true_rank), abs(new.elo - shift - truth[-1]) < 1.96 * new.error
