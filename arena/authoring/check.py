"""Tries bots just as a run would, and says what is wrong and how to mend it."""

import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from arena.authoring.error_hints import fix_for
from arena.entries import snapshot
from arena.entries.discovery import Candidate, Warn
from arena.errors import suggest
from arena.games.interface import carry_on, play_through
from arena.games.registry import game_names, load_game
from arena.referee.config import referee_config
from arena.sandbox.limits import Fault, Limits, partial_sandbox
from arena.text import count, duration, printable
from arena.tournament.trials import enters
from arena.workers.cores import usable_cores
from arena.workers.local import LocalPool
from arena.workers.pool import Pool, run_all
from arena.workers.tasks import Bout, Inspect, Rehearse

_DEALS = tuple(range(8))
_SECONDS_A_GAME = 0.5  # a slow bot plays fewer of the deals
_OUTPUT_SHOWN = 1500
_UNREPEATABLE = (
    "It played differently under the same seed, so its runs will not repeat. Use the random module "
    "as Arena seeds it, and do not go by the clock if that matters to you."
)
_REMEMBERS = (
    "It played differently after other matches, so its results may depend on --workers. "
    "Reset its globals at the start of a match, or run it with --fresh."
)


@dataclass
class GameCheck:
    game: str
    bouts: list[Bout] = field(default_factory=list)
    warning: str = ""

    @property
    def failure(self) -> Bout | None:
        return next((bout for bout in self.bouts if bout.fault), None)


@dataclass
class Verdict:
    bot: Candidate
    limits: Limits
    problem: Fault | None = None  # one that stops it before any game
    games: list[GameCheck] = field(default_factory=list)
    output: bytes = b""

    @property
    def faults(self) -> list[Fault]:
        failures = [check.failure.fault for check in self.games if check.failure]
        return [fault for fault in (self.problem, *failures) if fault]

    def lines(self) -> Iterator[str]:
        """The whole story, as plain text."""
        if self.problem:
            yield f"FAIL  {self.problem.reason}: {self.problem.detail}"
            yield from _explain(self.problem, [])
        explained = set()
        width = max((len(check.game) for check in self.games), default=0)
        for check in self.games:
            bout = check.failure
            if bout is None or bout.fault is None:
                matches = count(len(check.bouts), "match")
                yield f"pass  {check.game:{width}}  {matches}, {self._slowest(check)}"
                continue
            yield f"FAIL  {check.game:{width}}  {bout.fault.reason}: {bout.fault.detail}"
            if (kind := fix_for(bout.fault) or bout.fault.detail) not in explained:
                explained.add(kind)
                yield from _explain(bout.fault, _position(check.game, bout))
        for warning in dict.fromkeys(check.warning for check in self.games if check.warning):
            yield f"Warning: {warning}"
        if self.faults and self.output:
            yield "The last that it printed:"
            printed = self.output[-_OUTPUT_SHOWN:].decode("utf-8", "replace").rstrip()
            yield textwrap.indent(printable(printed, keep="\n\t"), "      ")

    def _slowest(self, check: GameCheck) -> str:
        slowest = max(
            bout.record.worst_time0 or bout.record.worst_time1 or 0 for bout in check.bouts
        )
        close = ", close to the limit" if slowest > 0.8e6 * self.limits.move_time else ""
        return f"slowest move {duration(slowest)} of {self.limits.move_time:g} s{close}"


def check_bots(
    bots: Sequence[Candidate],
    games: Sequence[str],
    limits: Limits,
    warn: Warn,
    *,
    thorough: bool = True,
) -> list[Verdict]:
    """With no `games`, each plays those that it enters. `thorough` also checks that it repeats."""
    wanted = list(games) or game_names()
    with tempfile.TemporaryDirectory(prefix="arena-check-") as root:
        entries = snapshot.enter(bots, Path(root))
        by_name = {bot.name: Verdict(bot, limits) for bot in bots}
        bot_field = referee_config(wanted, entries, [0] * len(entries), Path(root), limits)
        pool = LocalPool(bot_field, usable_cores(), lambda source, message: None)
        try:
            not_enforced = _examine(
                pool, [by_name[entry.name] for entry in entries], wanted, thorough
            )
        finally:
            pool.close()
    if not_enforced:
        warn(partial_sandbox(not_enforced))
    return list(by_name.values())


def _examine(pool: Pool, verdicts: list[Verdict], games: list[str], thorough: bool) -> list[str]:
    """Fill in the verdicts. Returns what the sandbox left unenforced."""
    checks: dict[tuple[int, int], GameCheck] = {}
    not_enforced = []
    for task, reply in run_all(pool, [Inspect(bot, attempts=1) for bot in range(len(verdicts))]):
        verdict, not_enforced = verdicts[task.bot], reply.not_enforced
        if (
            not verdict.output
            or isinstance(reply.result, Fault)
            or _ends_in_fault(task, reply.result)
        ):
            verdict.output = reply.output.get(task.bot, b"")
        if isinstance(task, Rehearse):
            check, first = checks[task.bot, task.game], not checks[task.bot, task.game].bouts
            check.warning = "" if first else _compare(check.bouts, reply.result)
            check.bouts += reply.result
            if first and thorough and not check.failure:
                # Once more in a new process, and then again in that one, now that it has a past.
                pool.submit(Rehearse(task.bot, task.game, _DEALS[: len(check.bouts)] * 2))
        elif isinstance(reply.result, Fault):
            verdict.problem = reply.result
        else:
            for game, name in enumerate(games):
                if enters(reply.result, name):
                    verdict.games.append(checks.setdefault((task.bot, game), GameCheck(name)))
                    pool.submit(Rehearse(task.bot, game, _DEALS, _SECONDS_A_GAME))
            if not verdict.games:
                verdict.problem = _enters_nothing(reply.result, games)
    return not_enforced


def _ends_in_fault(task: object, bouts: list[Bout]) -> bool:
    return isinstance(task, Rehearse) and bouts[-1].fault is not None


def _compare(first: list[Bout], again: list[Bout]) -> str:
    if again[-1].fault:
        return ""
    before, repeated = ([bout.record.all_moves() for bout in bouts] for bouts in (first, again))
    if repeated[: len(before)] != before:
        return _UNREPEATABLE
    return _REMEMBERS if repeated[len(before) :] != before else ""


def _enters_nothing(declared: list[str], games: list[str]) -> Fault:
    asked = "any rule set" if games == game_names() else " or ".join(games)
    hint = suggest(declared[0], games) if declared and games == game_names() else ""
    listed = printable(str(declared)[:200])
    return Fault("games", f"GAMES = {listed} does not enter {asked}. Change GAMES or --game.{hint}")


def _position(game: str, bout: Bout) -> list[str]:
    state = carry_on(play_through(load_game(game).start(bout.record.deal), bout.record.all_moves()))
    return [str(state), f"Legal moves: {', '.join(map(str, state.legal_moves))}"]


def _explain(fault: Fault, position: list[str]) -> Iterator[str]:
    fix = fix_for(fault)
    for paragraph in ("\n".join(position), fault.traceback.rstrip(), fix and f"Fix: {fix}"):
        if paragraph:
            yield "\n" + textwrap.indent(paragraph, "      ")
    yield ""
