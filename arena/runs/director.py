"""Plays whatever a stored run still lacks: its trials, and then its rounds, in blocks.

The director is the run's one writer.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf
from typing import Any

from arena.entries.entry import enters
from arena.entries.house_bots import can_play, why_it_cannot_play
from arena.errors import ArenaError, UsageError
from arena.games.registry import game_names, game_targets
from arena.pairing.choice import pairing_for
from arena.pairing.interface import Meeting, Pairing
from arena.pairing.seeds import LONGEST_BLOCK, Dealer
from arena.play.driver import STARTING_SHARE, Driver, Schedule, open_pool
from arena.play.execution import ExecutionOptions, ProgressListener
from arena.play.pool import Reply
from arena.play.tasks import ATTEMPTS, Inspect, Trial, Tried
from arena.referee.players import Bot
from arena.referee.record import Fixture, Record
from arena.runs.request import unlike
from arena.runs.reuse import copy_matches
from arena.sandbox.limits import TOOLCHAIN, Fault
from arena.store.database import Database, Writer
from arena.store.logs import Logs
from arena.store.settings import ROUND_ROBIN, Lineup, Settings
from arena.text import count, listed
from arena.workspace import Workspace

# A partial ranking waits for a block's end, so blocks start short and grow with the time played.
_FIRST_SECONDS, _GROWTH, _LONGEST_SECONDS = 0.2, 3, 20
_GROWTH_IF_IT_MAY_END = 0.25  # whatever a duel plays past its verdict is wasted
_NEGLIGIBLE = 0.25  # seconds of starting, which are no reason for a long block in any run
_PAGE = 100_000


class Trials:
    """Before the first round: who enters which game, and who cannot play at all."""

    def __init__(
        self, settings: Settings, bots: Sequence[Bot], driver: Driver, warn: Callable[[str], None]
    ) -> None:
        self._games, self._bots, self._driver, self._warn = settings.games, bots, driver, warn
        self._names = [bot.entry.name for bot in bots]
        self._gauntlets = [self._names.index(name) for name in settings.gauntlets]
        self._is_duel, self._seats = settings.duel is not None, settings.seats
        self._declared: dict[int, list[str] | None] = {}
        self._entrants: list[list[int]] = []
        self._failed: dict[tuple[int, int], Fault] = {}

    def hold(self) -> Lineup:
        """The first game's trials also show which bots load, and which games each enters."""
        for bot in self._bots:
            if can_play(bot.entry, self._games[0]):
                self._driver.submit(Trial(bot, 0), partial(self._tried, 0, bot.number))
            else:
                self._driver.submit(Inspect(bot), partial(self._inspected, bot.number))
        self._driver.drain()
        self._settle_entrants()
        for game, entrants in list(enumerate(self._entrants))[1:]:
            for number in entrants:
                if (game, number) not in self._failed:
                    trial = Trial(self._bots[number], game)
                    self._driver.submit(trial, partial(self._tried, game, number))
        self._driver.drain()
        failed = {
            (game, bot): fault._replace(traceback="")
            for (game, bot), fault in sorted(self._failed.items())
        }
        if self._seats > 2 and (broken := sorted({self._names[bot] for _, bot in failed})):
            self._warn(
                "A forfeit ends a match, so the others at its table are not compared. They are "
                f"better ranked by a run without {listed(broken, 'bot')}."
            )
        return Lineup(self._entrants, self._gauntlets, failed)

    def _inspected(self, bot: int, reply: Reply[list[str] | Fault | None]) -> None:
        self._loaded(bot, reply.result)

    def _enters(self, bot: int, game: str) -> bool:
        return enters(self._declared[bot], game) and can_play(self._bots[bot].entry, game)

    def _loaded(self, bot: int, result: list[str] | Fault | None) -> None:
        name = self._names[bot]
        self._declared[bot] = None if isinstance(result, Fault) else result
        if isinstance(result, Fault) and result.reason == TOOLCHAIN:
            self._end_a_duel(f"{name} cannot play here", result)
            self._declared[bot] = []
            self._warn(f"{name} sits out. {result.detail}")
        elif isinstance(result, Fault):
            self._end_a_duel(f"{name} does not load", result)
            self._failed |= {(game, bot): result for game in range(len(self._games))}
            self._warn(f"{name} does not load, and forfeits every match: {result.detail}")
        elif not any(enters(result, game) for game in (*game_targets(), *self._games)):
            self._warn(
                f"{name} plays nothing: its GAMES matches no rule set in 'arena games', and "
                f"leaves out {', '.join(self._games)}."
            )
        elif not any(enters(result, game) for game in self._games):
            self._warn(f"{name} sits out: its GAMES leaves out {', '.join(self._games)}.")
        elif not any(self._enters(bot, game) for game in self._games):
            cause = why_it_cannot_play(self._bots[bot].entry, self._games[0])
            self._warn(f"{name} sits out: {cause}.")

    def _tried(self, game: int, bot: int, reply: Reply[Tried]) -> None:
        games, load_fault, fault = reply.result
        if not (load_fault or fault):
            self._driver.pace.add_efforts(reply.efforts.values())
        if game == 0:
            self._loaded(bot, load_fault or games)
        else:
            fault = fault or load_fault
        if fault:
            self._end_a_duel(f"{self._names[bot]} failed all {ATTEMPTS} trials", fault)
            self._failed[game, bot] = fault
            self._warn(
                f"{self._names[bot]} failed all {ATTEMPTS} trials of {self._games[game]}, "
                f"and forfeits its matches: {fault.reason}: {fault.detail}"
            )

    def _end_a_duel(self, problem: str, fault: Fault) -> None:
        """Beating a bot that cannot play shows nothing."""
        if self._is_duel:
            raise ArenaError(
                f"There is no verdict, since {problem}: {fault.detail.rstrip('.')}. "
                "'arena check' on it shows the fix."
            )

    def _settle_entrants(self) -> None:
        bots = range(len(self._bots))
        self._entrants = [[bot for bot in bots if self._enters(bot, game)] for game in self._games]
        problems = list(map(self._problem, self._games, self._entrants))
        for game, problem in enumerate(problems):
            if problem:
                # Whoever asks for every game means every one that can be played.
                if all(problems) or not self._has_every_game():
                    raise UsageError(f"{problem} Add a bot, or change --game or a bot's GAMES.")
                self._warn(f"{problem} It is left out.")
                self._entrants[game] = []

    def _has_every_game(self) -> bool:
        games, installed = self._games, game_names()
        return set(games) <= set(installed) and all(
            name in games or unlike(name, games[0]) for name in installed
        )

    def _problem(self, game: str, entrants: list[int]) -> str:
        if self._gauntlets and set(self._gauntlets).isdisjoint(entrants):
            return f"{self._names[self._gauntlets[0]]} does not enter {game}."
        if len(entrants) < 2:
            who = f"only {self._names[entrants[0]]} enters it" if entrants else "none enters it"
            return f"{game} needs at least two bots, and {who}."
        return ""


class Blocks:
    """Begins rounds in blocks, so that a table plays many with one start of its bots."""

    def __init__(
        self, pairing: Pairing, database: Database, dealer: Dealer, driver: Driver
    ) -> None:
        assert database.lineup
        self._pairing, self._dealer, self._driver = pairing, dealer, driver
        self._settings = database.settings
        self._round_size = database.lineup.round_size(self._settings)
        self._stored_before = database.last_match()
        self._first_missing = database.first_missing()
        self._stored = bytearray(max(self._stored_before + 1 - self._first_missing, 0))
        for first in range(self._first_missing, self._stored_before + 1, _PAGE):
            for number in database.numbers(first, first + _PAGE - 1):
                self._stored[number - self._first_missing] = True
        self._next_round = (self._first_missing - 1) // self._round_size + 1
        self._block: Iterator[list[Meeting]] = iter(())
        self.begun = self.finished = 0  # matches

    def take(self, wanted: int) -> list[list[Fixture]]:
        """About so many matches, with a list for each table."""
        pairs: list[list[Fixture]] = []
        enough = self.begun + wanted
        while self.begun < enough and (meetings := next(self._block, None) or self._begin_block()):
            if meetings[0].match <= self._stored_before:
                meetings = [each for each in meetings if not self._is_stored(each.match)]
            self.begun += len(meetings)
            # A duel counts its matches in order, so every referee must be near the front.
            lanes = self._driver.referees if self._settings.duel else 1
            fixtures = list(map(self._dealer.fixture, meetings))
            pairs += filter(None, (fixtures[lane::lanes] for lane in range(lanes)))
        return pairs

    def _is_stored(self, match: int) -> bool:
        place = match - self._first_missing
        return place < 0 or (place < len(self._stored) and bool(self._stored[place]))

    def _begin_block(self) -> list[Meeting] | None:
        """Its first table's meetings."""
        rounds = self._rounds_to_begin()
        self._block = self._pairing.next_block(rounds)
        self._next_round += rounds
        return next(self._block, None)

    def _rounds_to_begin(self) -> int:
        driver, pace, size = self._driver, self._driver.pace, self._round_size
        unfinished = self.begun - self.finished
        growth = _GROWTH_IF_IT_MAY_END if self._settings.duel else _GROWTH
        starting = size * pace.a_start
        longest = max(_LONGEST_SECONDS * driver.referees, starting / STARTING_SHARE)
        negligible = max(_NEGLIGIBLE, self._pairing.planned * pace.a_match * STARTING_SHARE / 2)
        seconds = max(
            min(_FIRST_SECONDS + growth * pace.seconds, longest),
            (starting - negligible) / STARTING_SHARE,
        )
        if driver.deadline == inf:
            return max(self._rounds_within(seconds), 1) if pace.a_match else 1
        # Games and bots differ in cost, so only a whole round tells what the next will take.
        if not self.begun:
            return 1
        if unfinished and self.finished < size:
            return 0
        in_hand = unfinished * pace.seconds / max(self.finished, 1)
        spare = (driver.deadline - time.monotonic()) * driver.referees - in_hand
        if not self._rounds_within(spare, most=1):
            return 0
        # Far more rounds than have been timed could overrun by far.
        most = 8 * -(-self.finished // size)
        return max(self._rounds_within(min(seconds, spare), most), 1)

    def _rounds_within(self, seconds: float, most: int = LONGEST_BLOCK) -> int:
        """How many of the coming rounds one referee would play in this time."""
        settings, pace = self._settings, self._driver.pace
        # New tables need new processes in any case, so a block gains nothing by going on.
        stretch, each = self._pairing.stretch, seconds / self._round_size
        most = min(most, LONGEST_BLOCK, stretch - (self._next_round - 1) % stretch)
        if settings.limits.fresh or settings.pairing != ROUND_ROBIN:
            return int(min(max(each, 0) / max(pace.a_match + pace.a_start, 1e-9), most))
        met, starts = Counter[tuple[int, str]](), 0
        for rounds, round_ in enumerate(range(self._next_round, settings.rounds + 1)[:most]):
            for game in range(len(settings.games)):
                deal = game, self._dealer.deal(game, round_)
                met[deal] += 1
                starts = max(starts, met[deal])
            if (rounds + 1) * pace.a_match + starts * pace.a_start > each:
                return rounds
        return most


class Director(Schedule):
    """Holds the trials, hands the driver its matches, and stores what comes back."""

    def __init__(
        self, database: Writer, execution: ExecutionOptions, listener: ProgressListener
    ) -> None:
        self._database, self._execution, self._listener = database, execution, listener
        self._logs = Logs(database.folder, database.entries, execution.print_limit.size)
        self._dealer = Dealer(database.settings, database.entries)
        self._deadline = time.monotonic() + (execution.max_time or inf)
        self._to_store: list[Record] = []

    def conduct(self, workspace: Workspace) -> None:
        database, settings = self._database, self._database.settings
        self._logs.write("director", f"seed {settings.seed}, {count(settings.rounds, 'round')}")
        pool = open_pool(
            database.folder,
            settings.games,
            settings.limits,
            database.entries,
            private=workspace,
            workers=self._execution.workers,
            scheduler=self._execution.scheduler,
            log=self._logs.write,
            warn=self._warn,
            print_limit=self._execution.print_limit,
        )
        with Driver(
            pool, settings.limits, self._hear, self._warn, self._deadline, settings.games
        ) as driver:
            try:
                self._play(driver, database.lineup or self._hold_trials(driver))
            except ArenaError:
                database.check_in_place()  # which would be the cause of any referee's complaint
                raise
        self._logs.write("director", f"{count(database.count(), 'match')} stored")

    def next_matches(self, wanted: int) -> list[list[Fixture]]:
        return self._blocks.take(wanted)

    def accept(self, fixtures: list[Fixture], records: list[Record]) -> None:
        self._blocks.finished += len(records)
        self._to_store += self._pairing.accept(records)

    def keep_up(self) -> bool:
        database, pairing = self._database, self._pairing
        if self._to_store:
            database.add(self._to_store)
            self._to_store.clear()
        self._listener.progress(database.count(), pairing.planned, pairing.status())
        return database.count() < pairing.planned

    def _hold_trials(self, driver: Driver) -> Lineup:
        database = self._database
        lineup = Trials(database.settings, self._dealer.bots, driver, self._warn).hold()
        database.set_lineup(
            lineup, pairing_for(database.settings, lineup, database.names).planned, database.entries
        )
        return lineup

    def _play(self, driver: Driver, lineup: Lineup) -> None:
        database, bots = self._database, self._dealer.bots
        database.begin_blocks()
        if reusing := bool(database.to_reuse):
            copy_matches(database, self._logs, self._warn)
        pairing = self._pairing = pairing_for(database.settings, lineup, database.names)
        pairing.restore(database.records(), database.first_missing())
        if reusing:
            self._tell(f"Reused {database.count():,} of {count(pairing.planned, 'match')}.")
        self._blocks = Blocks(pairing, database, self._dealer, driver)
        self.failed = {(game, bots[bot]): why for (game, bot), why in lineup.failed_trials.items()}
        self._tell(self._programme(pairing.planned - database.count(), more=database.count() > 0))
        driver.play(self)
        if pairing.planned != database.planned:
            database.end_early(pairing.rounds, pairing.planned)

    def _programme(self, matches: int, *, more: bool) -> str:
        settings = self._database.settings
        games = (
            settings.games[0] if len(settings.games) == 1 else count(len(settings.games), "game")
        )
        amount = "up to " * settings.may_end_early + count(
            matches, "more match" if more else "match"
        )
        return f"Playing {amount} of {games}, seed {settings.seed}."

    def _hear(self, reply: Reply[Any]) -> None:
        self._logs.keep(reply.logs)
        if not set(reply.not_enforced) <= set(self._database.not_enforced):
            self._database.add_not_enforced(reply.not_enforced)

    def _warn(self, message: str) -> None:
        self._logs.write("director", message)
        self._listener.warn(message)

    def _tell(self, message: str) -> None:
        self._logs.write("director", message)
        self._listener.tell(message)
