"""Plays the ladder, on the same referees as a run. One process plays it at a time."""

import contextlib
import itertools
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from math import ceil, inf
from random import Random, SystemRandom
from typing import Any

from arena.contest.contest import Contest
from arena.contest.handing_in.logs import PRINTS, keep_logs, keep_prints
from arena.contest.handing_in.versions import Version, current_versions
from arena.contest.ladder.duels import Duels
from arena.contest.ladder.matches import LOST, last_match, result_of
from arena.contest.ladder.standings import Rating, Ratings, refit, tables_of_field
from arena.contest.ladder.storing import Played, store_matches
from arena.contest.opening import change_of_rules, note_ladders_rules, refresh
from arena.contest.people.teams import Team, team_with_id
from arena.entries import snapshot
from arena.errors import ArenaError
from arena.games.interface import traits_of
from arena.games.registry import load_game
from arena.pairing.ladder import Contender, LadderPairing, Table
from arena.play.driver import STARTING_SHARE, Driver, Schedule, open_pool
from arena.play.execution import ExecutionOptions, ProgressListener
from arena.play.pool import HEARTBEAT, Reply
from arena.referee.journal import BotLogs
from arena.referee.players import Bot
from arena.referee.record import DRAW, NO_ROUND, Fixture, Record
from arena.runs.request import has_one_start
from arena.store.logs import Logs
from arena.system import InUse, locked

_POINTS = {0: 1.0, 1: 0.0, DRAW: 0.5}  # the first's, by how two compare
_STORE_EVERY = 0.25  # seconds
_FITTING_SHARE = 0.1  # of the time, at most
_A_START = 0.002  # seconds
_GUESS_ERROR = 300  # Elo, about its predecessor's, when a new version's opponents are chosen


class Ladder(Schedule):
    """Every deal and every bot's dice are drawn afresh from the system. There is no seed."""

    def __init__(
        self,
        contest: Contest,
        execution: ExecutionOptions,
        listener: ProgressListener,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self._contest, self._execution, self._listener = contest, execution, listener
        self._should_stop = should_stop
        self._deadline = time.monotonic() + (execution.max_time or inf)
        self._bots: dict[int, Bot] = {}
        self._have_played: dict[int, Bot] = {}  # or may have, with those that have left since
        self._damaged: set[int] = set()
        self._take_up_rules()
        self._tables: dict[int, Table] = {}  # by the number of each match in hand
        self.failed = {}
        self._to_store: list[Played] = []
        self._logs: list[BotLogs] = []
        self._stored_at = self._fit_due = 0.0
        self.played = self.referees = 0

    def owed(self) -> int:
        """The matches that the current versions still lack, added up."""
        self._take_up_rules()
        self._read_field()
        return self._pairing.owed()

    def has_work(self) -> bool:
        return bool(self.owed() or self._duels or self._duels.has_news)

    def play(self) -> None:
        """Until every current version has had its share, or the time is up."""
        with self._sole_player() as may_play:
            while may_play and self.has_work() and not self._is_over():
                try:
                    self._play_under_these_rules()
                except ArenaError:
                    if not self._leave_out_damaged():
                        raise

    @contextlib.contextmanager
    def _sole_player(self) -> Iterator[bool]:
        with contextlib.ExitStack() as stack:
            is_ours = told = False
            while not is_ours and not self._is_over():
                try:
                    stack.enter_context(locked(self._contest.folder))
                    is_ours = True
                except InUse:
                    if not told:
                        self._listener.tell(
                            "Another command is playing the ladder. Waiting for it."
                        )
                    told = True
                    time.sleep(HEARTBEAT)
            yield is_ours

    def _take_up_rules(self) -> None:
        self._period, self._game = self._contest.period, load_game(self._contest.settings.game)
        note_ladders_rules(self._contest)
        self._traits = traits = traits_of(self._game)
        self._pairing = LadderPairing(Random(), traits.seats, by_score=traits.by_score)
        self._duels = Duels(self._contest, self._game, partial(_bot, self._contest), self._fixture)

    def _play_under_these_rules(self) -> None:
        contest, settings = self._contest, self._contest.settings
        self._numbers = itertools.count(last_match(contest) + 1)
        self._tables.clear()
        self._take_up_rules()
        self._read_field()
        pool = open_pool(
            contest.folder,
            [settings.game],
            settings.limits,
            [bot.entry for bot in (*self._bots.values(), *self._duels.bots)],
            private=contest.workspace,
            workers=self._execution.workers,
            scheduler=self._execution.scheduler,
            log=Logs(contest.folder, []).write,
            warn=self._listener.warn,
            print_limit=PRINTS,
        )
        warn = self._listener.warn
        try:
            with Driver(
                pool, settings.limits, self._hear, warn, self._deadline, [settings.game]
            ) as self._driver:
                self._pool = pool
                self._driver.play(self)
        finally:
            self.referees = 0
            self._store()
            refit(contest, self._period)

    def next_matches(self, wanted: int) -> list[list[Fixture]]:
        pace, sittings, matches = self._driver.pace, list[list[Fixture]](), 0
        worth_a_start = ceil(pace.a_start / STARTING_SHARE / (pace.a_match or inf))
        if self._is_over():
            return []
        if duel := self._duels.next_sitting(ladder_is_idle=False):
            return [duel]
        while matches < wanted:
            if not (table := self._pairing.next_table(is_idle=not sittings)):
                break
            at_one_go = self._pairing.prolong(table, worth_a_start)
            seated = [self._bots[each.version] for each in self._pairing.seating(table, at_one_go)]
            numbers = [*itertools.islice(self._numbers, at_one_go)]
            self._tables |= dict.fromkeys(numbers, table)
            sittings.append([self._fixture(number, seated) for number in numbers])
            matches += at_one_go
        return sittings or [*filter(None, [self._duels.next_sitting(ladder_is_idle=True)])]

    def accept(self, fixtures: list[Fixture], records: list[Record]) -> None:
        for fixture, record in zip(fixtures, records, strict=True):
            if record.match < 0:
                continue  # a duel's, which has been heard
            table = self._tables.pop(record.match)
            outcome = record.compare(*(record.players.index(each.version) for each in table[:2]))
            self._pairing.learn(table, _POINTS.get(outcome))
            self._to_store.append(Played(record, fixture.seeds))
        if self._is_over():
            self._driver.sittings.cancel()

    def keep_up(self) -> bool:
        self.referees = self._pool.size
        if time.monotonic() > self._stored_at + _STORE_EVERY:
            self._store()
            self._take_in_news()
        is_stranded = self._is_over() and not self.referees
        return self._contest.period == self._period and not (self._should_stop() or is_stranded)

    def _is_over(self) -> bool:
        return self._should_stop() or time.monotonic() > self._deadline

    def _fixture(self, number: int, seated: list[Bot]) -> Fixture:
        deal = self._game.random_deal(Random(secrets.randbits(256)))
        bots = tuple(SystemRandom().sample(seated, len(seated)))
        return Fixture(number, 0, NO_ROUND, deal, bots, tuple([secrets.randbits(64) for _ in bots]))

    def _hear(self, reply: Reply[Any]) -> None:
        self._logs.append(reply.logs)
        for version, effort in reply.efforts.items():
            self._pairing.note_time(version, effort.moving + effort.starting, effort.matches)
        self._duels.hear(reply)

    def _store(self) -> None:
        matches, logs, self._to_store, self._logs = self._to_store, self._logs, [], []
        if matches or self._duels.has_news:
            losses = {
                (version, record.match)
                for record, _ in (matches if any(each.by_move for each in logs) else ())
                for version in {*record.players}
                if result_of(record, record.players, version) == LOST
            }
            with self._contest.database.transaction():
                kind = {"by_score": self._traits.by_score, "one_start": has_one_start(self._game)}
                store_matches(self._contest, self._period, matches, **kind)
                for each in logs:
                    keep_logs(self._contest, self._period, each)
                keep_prints(self._contest, logs, losses)
                if self._duels.store():
                    self._duels.read()
        self.played += len(matches)
        self._stored_at = time.monotonic()

    def _take_in_news(self) -> None:
        """Take in new ratings, new versions and new settings."""
        contest, changed = self._contest, False
        try:
            changed = refresh(contest, self._listener.warn)
        except ArenaError as error:
            self._listener.warn(f"{error} The ladder goes on as it was.")
        if changed and contest.period != self._period:
            if notice := change_of_rules(contest):
                self._listener.warn(notice)
            return
        if is_due := (began := time.monotonic()) > self._fit_due:
            refit(contest, self._period)
        if is_due or changed or contest.database.changes_by_others() != self._changes_seen:
            self._read_field()
        if is_due:
            self._fit_due = began + max((time.monotonic() - began) / _FITTING_SHARE, 1)
        self._listener.progress(self.played, self.played + self._pairing.matches_to_come(), "")

    def _read_field(self) -> None:
        contest = self._contest
        self._changes_seen = contest.database.changes_by_others()
        field = [each for each in current_versions(contest) if each[1].id not in self._damaged]
        self._pairing.set_field(read_contenders(contest, field), contest.settings.matches)
        self._bots = {each.id: _bot(contest, each, team) for team, each in field}
        self._duels.read()
        self._have_played |= self._bots | {bot.number: bot for bot in self._duels.bots}

    def _leave_out_damaged(self) -> bool:
        """Whether any version's files are not as they were entered. The rest can play on."""
        bots, self._have_played = self._have_played, {}
        names = snapshot.changed_entries([bot.entry for bot in bots.values()], self._contest.folder)
        lost = {version for version, bot in bots.items() if bot.entry.name in names}
        for number in (each for each in lost if each < 0):
            self._duels.give_up(bots[number])
            self._store()
        for team, version in current_versions(self._contest):  # an erased one is not among them
            if version.id in lost:
                self._damaged.add(version.id)
                self._listener.warn(
                    f"Version {version.number} of {team.name} is left out, since its files have "
                    "been changed or lost. Restore them from a backup, or hand it in again."
                )
        return bool(lost)


def read_contenders(contest: Contest, field: list[tuple[Team, Version]]) -> list[Contender]:
    seats = traits_of(load_game(contest.settings.game)).seats
    ratings, met = Ratings(contest), {version.id: Counter[int]() for _, version in field}
    matches = {version: ratings.of(version).matches for version in met}
    if ratings.by_score:  # only matches against today's field count towards a share
        matches = dict.fromkeys(met, 0)
        for own, rivals, (_, times, *_) in tables_of_field(contest, contest.period, [*met]):
            matches[own] += times
            met[own].update(dict.fromkeys(rivals, times))
    else:  # a table of two is filled by closeness, so only meetings with baselines matter
        for own in (each.id for team, each in field if team.baseline or seats > 2):
            for other, times in _matches_against(contest, own):
                if other in met:
                    met[other][own] = times
    contenders = []
    for team, version in field:
        guide = rating = ratings.of(version.id)
        if not rating.matches:
            guide = ratings.of(_predecessor(contest, version))._replace(error=_GUESS_ERROR)
        contenders.append(
            Contender(
                *(version.id, team.id, team.baseline, matches[version.id]),
                *(guide.elo, guide.error, met[version.id]),
                _usual_seconds(version, rating),
            )
        )
    return contenders


def _bot(contest: Contest, version: Version, team: Team | None = None) -> Bot:
    assert version.entry
    team = team or team_with_id(contest, version.team)
    is_barred = not (team.baseline or contest.settings.house_bots)
    entry = version.entry._replace(name=f"entry {version.id}", without_house_bots=is_barred)
    return Bot(version.id, entry, int(version.load_seed))


def _usual_seconds(version: Version, rating: Rating) -> float:
    """For a match: on the ladder so far, or else in its check."""
    return (rating.seconds / rating.matches if rating.matches else version.seconds) + _A_START


def _predecessor(contest: Contest, version: Version) -> int:
    select = (
        "SELECT max(id) FROM versions JOIN ratings ON version = id AND period = ? WHERE team = ?"
    )
    return contest.database.value(select, contest.period, version.team) or version.id


def _matches_against(contest: Contest, version: int) -> list[tuple[int, int]]:
    select = "SELECT {}, matches FROM results WHERE period = ?1 AND {} = ?2"
    both = (
        f"{select.format('opponent', 'version')} UNION ALL {select.format('version', 'opponent')}"
    )
    return contest.database.tuples(both, contest.period, version)
