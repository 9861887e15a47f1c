"""Has the referees play whatever probes a tune still lacks."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arena.entries.entry import Entry, enters
from arena.errors import ArenaError, UsageError
from arena.pairing.seeds import load_seed
from arena.players.interface import Bot
from arena.sandbox.forfeits import Fault
from arena.sandbox.limits import partial_sandbox
from arena.store.logs import Logs
from arena.text import count, listed
from arena.tournament.execution import ExecutionOptions, ProgressListener
from arena.tuning.journal import Journal
from arena.tuning.plan import Plan
from arena.tuning.probes import MINUS, PLUS, PlayProbe, Score
from arena.tuning.sentences import spelled
from arena.tuning.spsa import PROBE_MATCHES
from arena.workers.choice import open_pool
from arena.workers.pool import HEARTBEAT, Reply, ResultT
from arena.workers.tasks import Inspect, Task, Trial
from arena.workspace import Workspace

_GRACE = 10  # seconds for a cluster's workers to be admitted, however short --max-time is
_REPORTS = 5  # the search is told in this many parts


class CannotPlay(ArenaError):
    """A bot fails its trials, which resuming would not mend."""


class Searcher:
    def __init__(
        self,
        folder: Path,
        plan: Plan,
        execution: ExecutionOptions,
        deadline: float,
        listener: ProgressListener,
        workspace: Workspace,
    ) -> None:
        self._plan, self._deadline, self._listener = plan, deadline, listener
        self._logs = Logs(folder, [plan.bot, plan.bot, *plan.opponents])
        self._unchanged = self._bot(PLUS, plan.bot)
        self._opponents = [self._bot(*each) for each in enumerate(plan.opponents, MINUS + 1)]
        self._not_enforced: set[str] = set()
        self._last_staffed = time.monotonic()
        self._pool = open_pool(
            folder,
            plan.settings.games,
            plan.settings.limits,
            [plan.bot, *plan.opponents],
            private=workspace,
            workers=execution.workers,
            scheduler=execution.scheduler,
            log=self._logs.write,
            warn=listener.warn,
        )

    def close(self) -> None:
        self._pool.close()

    def play(self, journal: Journal) -> None:
        """Until the last probe, or the deadline."""
        search = journal.search
        if not search.done:
            self._hold_trials()
        if search.done < search.probes:
            self._announce(journal)
            self._play_probes(journal)
        if search.done == search.probes:
            found = self._bot(PLUS, self._plan.bot_with(search.best()))
            if fault := self._ask(Trial(found, 0)):
                raise CannotPlay(
                    f"The search ended at {spelled(search.best())}, with which {found.entry.name} "
                    f"cannot play: {fault.reason}: {fault.detail.rstrip('.')}. "
                    "Mend the bot or narrow its ranges, and tune again."
                )

    def _hold_trials(self) -> None:
        game = self._plan.game
        for bot in (self._unchanged, *self._opponents):
            games = self._ask(Inspect(bot))
            if not isinstance(games, Fault) and not enters(games, game):
                raise UsageError(
                    f"{bot.entry.name} does not enter {game}. Change --game, or its GAMES."
                )
            if fault := games if isinstance(games, Fault) else self._ask(Trial(bot, 0)):
                raise CannotPlay(
                    f"There can be no tune, since {bot.entry.name} cannot play {game}: "
                    f"{fault.detail.rstrip('.')}. 'arena check' on it shows the fix."
                )

    def _announce(self, journal: Journal) -> None:
        plan, search = self._plan, journal.search
        names = listed([each.name for each in search.ranges], "parameter")
        matches = (search.probes - search.done) * PROBE_MATCHES
        amount = count(matches, "more match" if search.done else "match")
        opponents = listed([each.name for each in plan.opponents], "bot") or "itself"
        self._tell(
            f"Tuning {names}: {plan.bot.name} plays {amount} of {plan.game} against {opponents}, "
            f"seed {plan.settings.seed}."
        )
        for name, reason in plan.held.items():
            self._tell(f"Holding {spelled({name: plan.defaults[name]})}, since {reason}.")

    def _play_probes(self, journal: Journal) -> None:
        search, pool = journal.search, self._pool
        early: dict[int, Score] = {}
        sent = first = search.done
        while True:
            while sent < search.last_ready and pool.outstanding < max(pool.size, 1):
                if sent > first and time.monotonic() > self._deadline:
                    break
                sent += 1
                self._submit(self._task(journal, sent), partial(early.__setitem__, sent))
            self._listener.progress(search.done * PROBE_MATCHES, search.probes * PROBE_MATCHES, "")
            if not pool.outstanding:
                return
            self._wait()
            while score := early.pop(search.done + 1, None):
                journal.add(score)
                if search.done < search.probes and search.done % -(-search.probes // _REPORTS) == 0:
                    played = count(search.done * PROBE_MATCHES, "match")
                    self._tell(f"After {played}: {spelled(search.best())}")

    def _task(self, journal: Journal, number: int) -> PlayProbe:
        plan, probe, opponents = self._plan, journal.search.probe(number), self._opponents
        plus = self._bot(PLUS, plan.bot_with(probe.plus))
        minus = self._bot(MINUS, plan.bot_with(probe.minus))
        opponent = opponents[(number - 1) % len(opponents)] if opponents else None
        seed = plan.settings.seed
        return PlayProbe(plan.game, seed, number, self._unchanged, (plus, minus), opponent)

    def _bot(self, number: int, entry: Entry) -> Bot:
        return Bot(number, entry, load_seed(self._plan.settings.seed, entry.name))

    def _ask(self, task: Task[ResultT]) -> ResultT:
        results: list[ResultT] = []
        self._submit(task, results.append)
        while not results:
            self._wait()
        return results[0]

    def _submit(self, task: Task[ResultT], then: Callable[[ResultT], None]) -> None:
        def answered(reply: Reply[ResultT]) -> None:
            self._logs.keep(reply.logs)
            if unheard := [each for each in reply.not_enforced if each not in self._not_enforced]:
                self._not_enforced.update(unheard)
                self._listener.warn(partial_sandbox(unheard))
            then(reply.result)

        self._pool.submit(task, answered)

    def _wait(self) -> None:
        self._pool.wait(HEARTBEAT)
        if self._pool.size:
            self._last_staffed = time.monotonic()
        elif time.monotonic() > max(self._deadline, self._last_staffed + _GRACE):
            raise ArenaError("--max-time is up, and no worker is left to finish the probe.")

    def _tell(self, message: str) -> None:
        self._logs.write("director", message)
        self._listener.tell(message)
