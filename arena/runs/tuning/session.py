"""Starts a tune, or takes one up again: first the search, and then the duel."""

import contextlib
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from arena.botside.params import Param, read_values
from arena.entries import snapshot
from arena.entries.candidate import Candidate, distinct_names
from arena.entries.discovery import Finder, Warn
from arena.entries.entry import Entry, enters
from arena.entries.house_bots import why_it_cannot_play
from arena.errors import ArenaError, UsageError
from arena.games.interface import traits_of
from arena.games.registry import load_game
from arena.pairing.seeds import load_seed
from arena.play.driver import Driver, Schedule, open_pool
from arena.play.execution import ExecutionOptions, ProgressListener
from arena.play.tasks import Trial
from arena.referee.game_check import check_quickly
from arena.referee.players import Bot
from arena.referee.record import Fixture, Record
from arena.runs import provenance
from arena.runs.params import Wanted, declared_params, with_params
from arena.runs.request import only_for_two
from arena.runs.session import resumably
from arena.runs.tuning import outcome
from arena.runs.tuning.outcome import spelled
from arena.runs.tuning.plan import HYPOTHESES, TunePlan
from arena.runs.tuning.probes import FILE, MINUS, PLUS, SearchLog, probe_matches, score_of
from arena.runs.tuning.showing import RESULT
from arena.runs.tuning.spsa import PROBE_MATCHES, sort_out
from arena.sandbox.limits import FaultReason, Limits
from arena.store.folder import TUNE, NewFolder
from arena.store.logs import Logs
from arena.store.settings import SCORE, SEEDS, Settings
from arena.system import InUse, locked
from arena.text import count, listed
from arena.workspace import Workspace

_REPORTS = 5  # the search is told in this many parts
Watch = Callable[[], contextlib.AbstractContextManager[ProgressListener]]  # one for each stage
_FILES = (TUNE, FILE, RESULT, outcome.FOLDER)


class CannotPlay(ArenaError):
    """A bot fails its trials, which resuming would not mend."""


class Searcher(Schedule):
    def __init__(
        self, folder: Path, plan: TunePlan, journal: SearchLog, listener: ProgressListener
    ) -> None:
        self._folder, self._plan, self._journal, self._listener = folder, plan, journal, listener
        self._logs = Logs(folder, [plan.bot, plan.bot, *plan.opponents])
        self._opponents = [self._bot(*each) for each in enumerate(plan.opponents, MINUS + 1)]
        self._sent = self._first = journal.search.done
        self._records: defaultdict[int, list[Record]] = defaultdict(list)  # by probe
        self.failed = {}

    def play(self, execution: ExecutionOptions, deadline: float, workspace: Workspace) -> None:
        """Until the last probe, or the deadline."""
        plan, search, warn = self._plan, self._journal.search, self._listener.warn
        limits, self._deadline = plan.settings.limits, deadline
        pool = open_pool(
            self._folder,
            plan.settings.games,
            limits,
            [plan.bot, *plan.opponents],
            private=workspace,
            workers=execution.workers,
            scheduler=execution.scheduler,
            log=self._logs.write,
            warn=warn,
        )
        with Driver(
            pool, limits, lambda reply: self._logs.keep(reply.logs), warn, deadline, [plan.game]
        ) as driver:
            if not search.done:
                self._hold_trials(driver)
            if search.done < search.probes:
                self._announce()
                driver.play(self)
            if search.done == search.probes:
                self._try_values_found(driver)

    def next_matches(self, wanted: int) -> list[list[Fixture]]:
        plan, search, opponents = self._plan, self._journal.search, self._opponents
        pairs = []
        for _ in range(min(-(-wanted // PROBE_MATCHES), search.last_ready - self._sent)):
            if self._sent > self._first and time.monotonic() > self._deadline:
                break
            number = self._sent = self._sent + 1
            probe = search.probe(number)
            plus = self._bot(PLUS, plan.bot_with(probe.plus))
            minus = self._bot(MINUS, plan.bot_with(probe.minus))
            opponent = opponents[(number - 1) % len(opponents)] if opponents else None
            pairs += probe_matches(plan.game, plan.settings.seed, number, (plus, minus), opponent)
        return pairs

    def accept(self, fixtures: list[Fixture], records: list[Record]) -> None:
        for fixture, record in zip(fixtures, records, strict=True):
            self._records[record.round].append(record)
            for seat, fault in record.faults.items():
                # A load that runs out of time is waited for once, and not in every match.
                bot = fixture.bots[seat]
                if bot and bot.number <= MINUS and fault.reason == FaultReason.LOAD:
                    self.failed[0, bot] = fault._replace(traceback="")
        search = self._journal.search
        while len(self._records[search.done + 1]) == PROBE_MATCHES:
            whole = self._records.pop(search.done + 1)
            by_score = self._plan.settings.by == SCORE
            self._journal.add(
                score_of(whole, by_score=by_score, has_opponent=bool(self._opponents))
            )
            if search.done < search.probes and search.done % -(-search.probes // _REPORTS) == 0:
                played = count(search.done * PROBE_MATCHES, "match")
                self._tell(f"After {played}: {spelled(search.best())}")

    def keep_up(self) -> bool:
        search = self._journal.search
        self._listener.progress(search.done * PROBE_MATCHES, search.probes * PROBE_MATCHES, "")
        return True

    def _hold_trials(self, driver: Driver) -> None:
        game = self._plan.game
        for bot in (self._bot(PLUS, self._plan.bot), *self._opponents):
            if cause := why_it_cannot_play(bot.entry, game):
                raise UsageError(f"{bot.entry.name} cannot play: {cause}. Choose another bot.")
            tried = driver.ask(Trial(bot, 0))
            if not enters(tried.games, game):
                raise UsageError(
                    f"{bot.entry.name} does not enter {game}. Change --game, or its GAMES."
                )
            if fault := tried.load_fault or tried.fault:
                raise CannotPlay(
                    f"There can be no tune, since {bot.entry.name} cannot play {game}: "
                    f"{fault.detail.rstrip('.')}. 'arena check' on it shows the fix."
                )

    def _try_values_found(self, driver: Driver) -> None:
        values = self._journal.search.best()
        found = self._bot(PLUS, self._plan.bot_with(values))
        tried = driver.ask(Trial(found, 0))
        if fault := tried.load_fault or tried.fault:
            raise CannotPlay(
                f"The search ended at {spelled(values)}, with which {found.entry.name} "
                f"cannot play: {fault.reason}: {fault.detail.rstrip('.')}. "
                "Mend the bot or narrow its ranges, and tune again."
            )

    def _announce(self) -> None:
        plan, search = self._plan, self._journal.search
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

    def _bot(self, number: int, entry: Entry) -> Bot:
        return Bot(number, entry, load_seed(self._plan.settings.seed, entry.name))

    def _tell(self, message: str) -> None:
        self._logs.write("director", message)
        self._listener.tell(message)


@dataclass(frozen=True)
class TuneRequest:
    bot: str
    opponents: Sequence[str]
    game: str
    matches: int
    duel_matches: int
    seed: int | None
    limits: Limits
    params: Wanted
    out: Path | None


def start(
    request: TuneRequest, execution: ExecutionOptions, watch: Watch, workspace: Workspace
) -> Path:
    """Play a new tune, and return its folder. One that is refused leaves nothing behind."""
    if traits_of(load_game(request.game)).seats > 2:
        raise only_for_two("A tune ends in a duel, which", request.game)
    check_quickly(load_game(request.game))
    seed = secrets.randbelow(SEEDS) if request.seed is None else request.seed
    settings = Settings(
        [request.game], request.duel_matches, seed, request.limits, duel=HYPOTHESES, by=SCORE
    )
    with contextlib.ExitStack() as stack:
        with watch() as listener, Finder(workspace.bots, listener.warn) as finder:
            bots, declared = _bots(request, finder, workspace, listener.warn)
            folder = NewFolder(request.out, workspace.results, also=_FILES)
            stack.callback(folder.release)
            try:
                entries = {entry.name: entry for entry in snapshot.enter(bots, folder.path)}
                bot, *opponents = (entries[each.name] for each in bots)
                probes, described = request.matches // PROBE_MATCHES, provenance.describe(settings)
                plan = TunePlan(settings, probes, bot, opponents, declared, described)
                plan.write(folder.path)
            except BaseException:
                folder.discard()
                raise
        with resumably(folder.path, FILE, CannotPlay):
            try:
                _play(folder.path, plan, execution, watch, workspace)
            except ArenaError:
                if folder.path.exists() and not (folder.path / FILE).exists():
                    folder.discard()
                raise
    return folder.path


def resume(folder: Path, execution: ExecutionOptions, watch: Watch, workspace: Workspace) -> Path:
    """Play what a tune still lacks, and return its folder."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(folder))
        except InUse:
            raise InUse(
                f"Another process is playing the tune in {folder}. Let it finish."
            ) from None
        plan = TunePlan.read(folder)
        entries = [plan.bot, *plan.opponents]
        provenance.check_unchanged(plan.provenance, entries, folder, "start a new tune")
        with resumably(folder, FILE, CannotPlay):
            _play(folder, plan, execution, watch, workspace)
    return folder


def _bots(
    request: TuneRequest, finder: Finder, workspace: Workspace, warn: Warn
) -> tuple[list[Candidate], list[Param]]:
    """The bot to tune and then its opponents, and what it declares."""
    bots = distinct_names([finder.one(each) for each in (request.bot, *request.opponents)])
    name, wanted = bots[0].name, dict(request.params)
    if unowned := wanted.pop("", None):
        wanted[name] = {**wanted.get(name, {}), **unowned}
    bots = with_params(bots, wanted, request.limits, workspace, warn)
    declared = declared_params(bots[0], request.limits, workspace, warn)
    ranges, held = sort_out(declared, read_values(bots[0].params))
    if not ranges:
        reasons = [f"{key} is held, since {reason}" for key, reason in held.items()]
        raise UsageError(
            f"{name} has nothing to tune: {'; '.join(reasons) or 'it declares no parameter'}. "
            'Declare one at its top level, as in DEPTH = arena.param("depth", 3, low=1, high=6), '
            "or under [params] in bot.toml, as in depth = { default = 3, low = 1, high = 6 }."
        )
    return bots, declared


def _play(
    folder: Path, plan: TunePlan, execution: ExecutionOptions, watch: Watch, workspace: Workspace
) -> None:
    deadline = time.monotonic() + (execution.max_time or inf)
    journal = SearchLog(folder, plan)
    search = journal.search
    was_searched = search.done == search.probes
    if not (was_searched and outcome.duel_has_begun(folder, plan, search.best())):
        with watch() as listener:
            if journal.unsound_lines > 1:  # one is only a write that was cut short
                lines = count(journal.unsound_lines, "line")
                listener.warn(f"{folder / FILE} is damaged, so its last {lines} are played again.")
            Searcher(folder, plan, journal, listener).play(execution, deadline, workspace)
    left = deadline - time.monotonic()
    # However short the time, each resume gets a little further.
    if search.done == search.probes and (left > 0 or was_searched):
        execution = replace(execution, max_time=execution.max_time and max(left, 0.001))
        with watch() as listener:
            outcome.play_duel(folder, plan, search.best(), execution, listener, workspace)
