"""A team's private duels. They are played by the ladder's referees, and rate nothing."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict
from math import log10
from typing import NamedTuple

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import (
    ACCEPTED,
    Version,
    current_versions,
    version_with_id,
)
from arena.contest.ladder.matches import DREW, LOST, WON, result_of, totals_by_version
from arena.contest.marking.rivals import Evidence
from arena.contest.people.teams import Team, fold, team_with_id
from arena.contest.uploads import Refusal
from arena.games.interface import Game, traits_of
from arena.play.pool import Reply
from arena.ratings.repeats import fingerprint
from arena.ratings.sequential import UNDECIDED, Hypotheses, SequentialTest
from arena.referee.players import Bot
from arena.referee.record import Fixture, Record
from arena.report.analysis.summary import DuelResult, duel_result
from arena.runs.request import has_one_start
from arena.store.settings import SCORE, TRUESKILL

WAITING, PLAYING, DONE = "waiting", "playing", "done"
MOST_OPEN, MOST_A_DAY = 2, 20  # of one team's duels
MOST_MATCHES, MOST_SECONDS = 2000, 600  # of one duel, and its bots' time
CLAIMS = Hypotheses()
_SHARE = 1 / 4  # of what the ladder's own matches take, while it has any to play
_A_SITTING = 0.5  # seconds, so that a new upload soon has a referee
_MOST_AT_ONE_GO = 50  # matches
_HALF_POINTS = {WON: 2, DREW: 1, LOST: 0}


class Duel(NamedTuple):
    id: int
    version: Version
    against: Version
    asked_at: float
    status: str
    result: DuelResult


def ask_for_duel(contest: Contest, team: Team, version: Version, against: Version | str) -> Duel:
    """`version` is the team's own. `against` is another such, or a baseline's name."""
    if isinstance(against, str):
        baselines = {own.name: each for own, each in current_versions(contest) if own.baseline}
        named = [each for name, each in baselines.items() if fold(name) == fold(against)]
        if not named:
            raise Refusal(422, f"Choose a version of your own, or one of: {', '.join(baselines)}.")
        against = named[0]
    if team.withdrawn:
        raise Refusal(403, "Your team is withdrawn, so it cannot duel. Ask the organiser.")
    if version.id == against.id:
        raise Refusal(422, "Choose two different versions.")
    for each in (version, against):
        if each.status != ACCEPTED:
            raise Refusal(409, f"Version {each.number} has not passed its check. Choose another.")
    with contest.database.transaction():
        own = duels_of(contest, team, MOST_A_DAY)
        unfinished = [each for each in own if each.status != DONE]
        for duel in unfinished:
            if (duel.version.id, duel.against.id) == (version.id, against.id):
                return duel  # asked twice
        if len(unfinished) >= MOST_OPEN:
            raise Refusal(429, f"Your team has {MOST_OPEN} duels under way. Wait for one to end.")
        if len(own) == MOST_A_DAY and own[-1].asked_at > time.time() - 86_400:
            raise Refusal(429, f"A team may have {MOST_A_DAY} duels in 24 hours. Try again later.")
        asked = {"version": version.id, "against": against.id, "asked_at": time.time()}
        contest.database.insert("duels", **asked, status=WAITING)
        return duels_of(contest, team, 1)[0]


def duels_of(contest: Contest, team: Team, most: int) -> list[Duel]:
    """The newest first."""
    own = "version IN (SELECT id FROM versions WHERE team = ?)"
    return _select(contest, f"{own} ORDER BY id DESC LIMIT ?", team.id, most)


def duel_with_id(contest: Contest, number: int) -> Duel | None:
    return next(iter(_select(contest, "id = ?", number)), None)


def _select(contest: Contest, where: str, *values: object) -> list[Duel]:
    duels = []
    for row in contest.database.rows(f"SELECT * FROM duels WHERE {where}", *values):
        version, against = (version_with_id(contest, row[key]) for key in ("version", "against"))
        assert version and against
        rival = team_with_id(contest, against.team)
        names = {
            "challenger": f"version {version.number}",
            "opponent": rival.name if rival.baseline else f"version {against.number}",
        }
        stored = json.loads(row["result"]) if row["result"] else asdict(_Trial(None).result())
        result = DuelResult(**stored | names)
        duels.append(Duel(row["id"], version, against, row["asked_at"], row["status"], result))
    return duels


class _Trial:
    """One duel as it is played. After a restart it begins again."""

    def __init__(self, game: Game | None, team: int = 0, bots: tuple[Bot, ...] = ()) -> None:
        self.team, self.bots = team, bots
        self._by = SCORE if game and traits_of(game).by_score else TRUESKILL
        self._one_start = bool(game and has_one_start(game))
        self.test = SequentialTest(CLAIMS, by_score=self._by == SCORE)
        self.sent: list[int] = []  # its matches' numbers
        self.early: dict[int, Record] = {}
        self.seconds, self._forfeits = 0.0, [0, 0]

    @property
    def is_done(self) -> bool:
        is_spent = self.test.matches == MOST_MATCHES or self.seconds > MOST_SECONDS
        return self.test.verdict != UNDECIDED or is_spent

    def accept(self, record: Record, seconds: float) -> None:
        """They count in the order in which they went out, so that a quick result has no edge."""
        self.early[record.match] = record
        self.seconds += seconds
        own, other = (bot.number for bot in self.bots)
        while self.test.verdict == UNDECIDED and self.test.matches < len(self.sent):
            if not (due := self.early.pop(self.sent[self.test.matches], None)):
                break
            at_fault = {due.players[seat] for seat in due.faults}
            self._forfeits[0] += own in at_fault
            self._forfeits[1] += other in at_fault
            totals = totals_by_version(due.players, due)
            self.test.add(
                None if len(at_fault) == 2 else _HALF_POINTS[result_of(due, due.players, own)],
                None if at_fault else totals[own] - totals[other],
                fingerprint(due) if self._one_start else None,
            )

    def result(self) -> DuelResult:
        losses, draws, wins = self.test.counts
        evidence = self.test.distinct / max(self.test.matches, 1)  # repeats narrow no interval
        counted = zip((0, 0.5, 1), (losses, draws, wins), strict=True)
        shares = [share for share, times in counted for _ in range(round(times * evidence))]
        low, high = Evidence(shares=shares).interval
        middle = (wins + draws / 2 + 0.5) / (wins + draws + losses + 1)
        gap = _elo(middle), _elo(min(low, middle)), _elo(max(high, middle))
        return duel_result(
            self.test, self._by, ("", ""), gap, (self._forfeits[0], self._forfeits[1])
        )


def _elo(share: float) -> float:
    share = min(max(share, 1e-4), 1 - 1e-4)
    return 400 * log10(share / (1 - share))


class Duels:
    """Each team's oldest open duel takes turns with the others', by the time that each has had.

    A duel's bots and matches have negative numbers, so that nothing of them is stored or logged.
    """

    def __init__(
        self,
        contest: Contest,
        game: Game,
        bot_of: Callable[[Version], Bot],
        fixture_for: Callable[[int, list[Bot]], Fixture],
    ) -> None:
        self._contest, self._game = contest, game
        self._bot_of, self._fixture_for = bot_of, fixture_for
        self._trials: dict[int, _Trial] = {}  # by the duel's id
        self._in_hand: dict[int, int] = {}  # each match's duel
        self._changed: set[int] = set()
        self._number, self._credit = 0, 0.0

    def __bool__(self) -> bool:
        return any(not trial.is_done for trial in self._trials.values())

    @property
    def bots(self) -> list[Bot]:
        return [bot for trial in self._trials.values() for bot in trial.bots]

    def read(self) -> None:
        found = self._contest.database.tuples(
            "SELECT min(duels.id), team, version, against FROM duels JOIN versions "
            "ON versions.id = version WHERE duels.status != 'done' GROUP BY team"
        )
        known, self._trials = self._trials, {}
        for number, team, *pair in found:
            if not (trial := known.get(number)):
                versions = [version_with_id(self._contest, each) for each in pair]
                bots = [self._bot_of(each) for each in versions if each]
                trial = _Trial(self._game, team, tuple(b._replace(number=-b.number) for b in bots))
            self._trials[number] = trial

    def give_up(self, bot: Bot) -> None:
        """Its files cannot be played, so its duels end as they stand."""
        for number, trial in self._trials.items():
            if bot in trial.bots:
                trial.seconds = 2 * MOST_SECONDS
                self._changed.add(number)

    def next_sitting(self, *, ladder_is_idle: bool) -> list[Fixture]:
        if ladder_is_idle:
            self._credit = 0
        elif self._credit <= 0 or self._in_hand:
            return []
        waiting = [
            (trial.seconds + _A_SITTING * (len(trial.sent) > trial.test.matches), number)
            for number, trial in self._trials.items()
            if not trial.is_done and len(trial.sent) < MOST_MATCHES
        ]
        if not waiting:
            return []
        trial = self._trials[number := min(waiting)[1]]
        played, seats = trial.test.matches, traits_of(self._game).seats
        size = min(int(_A_SITTING * played / (trial.seconds or 1)), played, _MOST_AT_ONE_GO)
        fixtures = []
        for _ in range(min(max(size, 1), MOST_MATCHES - len(trial.sent))):
            self._number -= 1
            # With an odd number of seats, the two take turns to have the extra one.
            seated = [trial.bots[(seat + len(trial.sent)) % 2] for seat in range(seats)]
            fixtures.append(self._fixture_for(self._number, seated))
            trial.sent.append(self._number)
            self._in_hand[self._number] = number
        return fixtures

    def hear(self, reply: Reply[list[Record]]) -> None:
        """By the time for which a referee was kept, since a bot that sleeps uses no CPU."""
        spent = [0.0, 0.0]  # on the ladder, and on duels
        for number, effort in reply.efforts.items():
            spent[number < 0] += effort.moving + effort.starting
        self._credit = min(self._credit + spent[0] * _SHARE, _A_SITTING) - spent[1]
        records = [record for record in reply.result if record.match < 0]
        for record in records:
            number = self._in_hand.pop(record.match)
            if (trial := self._trials.get(number)) and not trial.is_done:
                trial.accept(record, spent[1] / len(records))
                self._changed.add(number)

    def store(self) -> bool:
        """Within a transaction. Returns whether any has ended."""
        changed = {each: self._trials[each] for each in self._changed if each in self._trials}
        self._changed.clear()
        for number, trial in changed.items():
            status, result = DONE if trial.is_done else PLAYING, json.dumps(asdict(trial.result()))
            self._contest.database.update("duels", number, status=status, result=result)
        return any(trial.is_done for trial in changed.values())

    @property
    def has_news(self) -> bool:
        return bool(self._changed)
