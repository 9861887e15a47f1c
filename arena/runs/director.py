"""Plays whatever a stored run still lacks. This is the run's one writer."""

import time
from math import inf
from typing import Any

from arena.errors import ArenaError
from arena.pairing.choice import pairing_for
from arena.pairing.seeds import Dealer
from arena.play.choice import open_pool
from arena.play.driver import Driver, Schedule
from arena.play.execution import ExecutionOptions, ProgressListener
from arena.play.pool import Reply
from arena.referee.record import Fixture, Record
from arena.runs.blocks import Blocks
from arena.runs.reuse import copy_matches
from arena.runs.trials import Trials
from arena.store.logs import Logs
from arena.store.settings import Lineup
from arena.store.writer import Writer
from arena.text import count
from arena.workspace import Workspace


class Director(Schedule):
    def __init__(
        self, database: Writer, execution: ExecutionOptions, listener: ProgressListener
    ) -> None:
        self._database, self._execution, self._listener = database, execution, listener
        self._logs = Logs(database.folder, database.entries)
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
        )
        with Driver(pool, settings.limits, self._hear, self._warn, self._deadline) as driver:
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
