"""Tries bots just as a run would, and says what is wrong and how to mend it."""

import contextlib
import itertools
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from arena.authoring.error_hints import fix_for
from arena.authoring.verdict import GameCheck, Profile, Verdict
from arena.entries import snapshot
from arena.entries.candidate import Candidate
from arena.entries.discovery import Warn
from arena.entries.entry import enters
from arena.entries.languages import is_program
from arena.errors import suggest
from arena.games.registry import game_names
from arena.play.cores import usable_cores
from arena.play.execution import ProgressListener
from arena.play.local_pool import LocalPool
from arena.play.pool import Pool, Reply, ResultT, drain
from arena.play.tasks import Inspect, Rehearsal, Rehearse, Task
from arena.referee.config import referee_config
from arena.referee.players import Bot
from arena.referee.record import Record
from arena.sandbox.forfeits import Fault
from arena.sandbox.limits import Limits, partial_sandbox
from arena.text import printable
from arena.workspace import Workspace

Check = Callable[[Sequence[Candidate]], list[Verdict]]
_DEALS = tuple(range(8))
_SECONDS_A_GAME = 0.5  # a slow bot plays fewer of the deals
_UNREPEATABLE = (
    "It played differently under the same seed, so its runs will not repeat. Use the random module "
    "as Arena seeds it, and do not go by the clock if that matters to you."
)
_REMEMBERS = (
    "It played differently after other matches, so its runs will not repeat. "
    "Reset its globals at the start of a match, if that matters to you."
)


def check_bots(
    bots: Sequence[Candidate],
    games: Sequence[str],
    limits: Limits,
    workspace: Workspace,
    warn: Warn,
    *,
    thorough: bool = True,
    profile: bool = False,
    progress: Callable[[int, int], None] = lambda finished, total: None,
) -> list[Verdict]:
    """With no `games`, each plays those that it enters. `thorough` also checks that it repeats.

    `progress` hears how many bots are finished, and how many there are, as each one finishes.
    """
    if not bots:
        return []
    wanted = list(games) or game_names()
    verdicts = {bot.name: Verdict(bot, limits) for bot in bots}
    finished = itertools.count(1)

    def done() -> None:
        progress(next(finished), len(bots))

    with tempfile.TemporaryDirectory(prefix="arena-check-") as root:
        entries = snapshot.enter(bots, Path(root))
        config = referee_config(wanted, Path(root), limits, workspace, usable_cores())
        with contextlib.closing(LocalPool(config, lambda *line: None, warn)) as pool:
            examinations = [
                _Examination(pool, Bot(n, entry, 0), verdicts[entry.name], wanted, thorough, done)
                for n, entry in enumerate(entries)
            ]
            drain(pool)
            for examination in examinations if profile else ():
                examination.profile()
            drain(pool)
    if examinations[0].not_enforced:
        warn(partial_sandbox(examinations[0].not_enforced))
    return list(verdicts.values())


def quick_check(
    games: Sequence[str], limits: Limits, workspace: Workspace, listener: ProgressListener
) -> Check:
    """The one that an entry must pass to be taken in."""
    progress = partial(listener.progress, note="")
    return lambda bots: check_bots(
        bots, games, limits, workspace, listener.warn, thorough=False, progress=progress
    )


class _Examination:
    """Fills in one bot's verdict, as the replies to its tasks come."""

    def __init__(
        self,
        pool: Pool,
        bot: Bot,
        verdict: Verdict,
        games: list[str],
        thorough: bool,
        on_finish: Callable[[], None],
    ) -> None:
        self._pool, self._bot, self._verdict = pool, bot, verdict
        self._games, self._thorough = games, thorough
        self.not_enforced: list[str] = []
        self._on_finish, self._outstanding = on_finish, 0
        self._submit(Inspect(bot), self._loaded)

    def profile(self) -> None:
        """In the rule set where it passed and was slowest."""
        verdict = self._verdict
        passed = [check for check in verdict.games if not check.failure]
        if not passed or (verdict.bot.main and is_program(verdict.bot.main)):
            return
        game = max(passed, key=lambda check: check.typical).game

        def on_reply(reply: Reply[Rehearsal]) -> None:
            verdict.profile = Profile(game, reply.result.profile)

        bot = self._bot._replace(profiled=True)
        self._pool.submit(Rehearse(bot, self._games.index(game), _DEALS, _SECONDS_A_GAME), on_reply)

    def _submit(self, task: Task[ResultT], handle: Callable[[Reply[ResultT]], None]) -> None:
        def on_reply(reply: Reply[ResultT]) -> None:
            handle(reply)
            self._outstanding -= 1
            if not self._outstanding:
                self._on_finish()

        self._outstanding += 1
        self._pool.submit(task, on_reply)

    def _loaded(self, reply: Reply[list[str] | Fault | None]) -> None:
        verdict, self.not_enforced = self._verdict, reply.not_enforced
        verdict.output = reply.logs.output.get(self._bot.number, b"")
        if isinstance(reply.result, Fault):
            verdict.problem = reply.result
            self._find_fix(reply.result)
            return
        for game, name in enumerate(self._games):
            if enters(reply.result, name):
                verdict.games.append(check := GameCheck(name))
                task = Rehearse(self._bot, game, _DEALS, _SECONDS_A_GAME)
                self._submit(task, partial(self._rehearsed, game, check))
        if not verdict.games:
            verdict.problem = _enters_nothing(reply.result or [], self._games, verdict.bot)

    def _rehearsed(self, game: int, check: GameCheck, reply: Reply[Rehearsal]) -> None:
        verdict, (records, costs, _) = self._verdict, reply.result
        verdict.costs = verdict.costs.or_more(costs)
        if records[-1].faults or not verdict.output:
            verdict.output = reply.logs.output.get(self._bot.number, b"")
        if fault := records[-1].first_fault:
            self._find_fix(fault)
        first = not check.matches
        if late := reply.logs.after_match.get(self._bot.number):
            cause = f"{late.reason}: {late.detail}"
            check.warning = f"Its match_over failed, which costs no points: {cause}"
        elif not first:
            check.warning = _compare(check.matches, records) or check.warning
        check.matches += records
        if first and self._thorough and not check.failure:
            # Once more as before, and then backward, so that each deal comes after other ones.
            deals = _DEALS[: len(check.matches)]
            task = Rehearse(self._bot, game, deals + deals[::-1])
            self._submit(task, partial(self._rehearsed, game, check))

    def _find_fix(self, fault: Fault) -> None:
        verdict = self._verdict
        verdict.fixes.setdefault(fault, fix_for(fault, verdict.bot, verdict.output))


def _compare(first: list[Record], again: list[Record]) -> str:
    if again[-1].faults:
        return ""
    before, repeated = ([match.all_moves() for match in matches] for matches in (first, again))
    if repeated[: len(before)] != before:
        return _UNREPEATABLE
    return _REMEMBERS if repeated[len(before) :] != before[::-1] else ""


def _enters_nothing(declared: list[str], games: list[str], bot: Candidate) -> Fault:
    name = "games" if bot.main and is_program(bot.main) else "GAMES"
    asked = "any rule set" if games == game_names() else " or ".join(games)
    hint = suggest(declared[0], games) if declared and games == game_names() else ""
    listed = printable(str(declared)[:200])
    return Fault(
        "games", f"{name} = {listed} does not enter {asked}. Change {name} or --game.{hint}"
    )
