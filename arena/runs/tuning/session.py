"""Starts a tune, or takes one up again: first the search, and then the duel."""

import contextlib
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from arena.botside.params import Param, read_values
from arena.entries import snapshot
from arena.entries.candidate import Candidate, distinct_names
from arena.entries.discovery import Finder, Warn
from arena.errors import ArenaError, UsageError
from arena.play.execution import ExecutionOptions, ProgressListener
from arena.runs import provenance
from arena.runs.params import Wanted, declared_params, with_params
from arena.runs.session import resumably
from arena.runs.tuning import duel
from arena.runs.tuning.finish import RESULT
from arena.runs.tuning.journal import FILE, SearchLog
from arena.runs.tuning.plan import HYPOTHESES, TunePlan
from arena.runs.tuning.ranges import sort_out
from arena.runs.tuning.searcher import CannotPlay, Searcher
from arena.runs.tuning.spsa import PROBE_MATCHES
from arena.sandbox.limits import Limits
from arena.store.folder import TUNE, NewFolder
from arena.store.settings import SCORE, SEEDS, Settings
from arena.system import InUse, locked
from arena.text import count
from arena.workspace import Workspace

Watch = Callable[[], contextlib.AbstractContextManager[ProgressListener]]  # one for each stage
_FILES = (TUNE, FILE, RESULT, duel.FOLDER)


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
    if not (was_searched and duel.has_begun(folder, plan, search.best())):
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
            duel.play(folder, plan, search.best(), execution, listener, workspace)
