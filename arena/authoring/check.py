"""Tries bots just as a run would, and says what is wrong and how to mend it."""

import contextlib
import itertools
import re
import tempfile
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace
from typing import Any, NamedTuple

from arena.authoring.hints import fix_for, worded
from arena.botside.wire import Profiled
from arena.entries import snapshot
from arena.entries.candidate import Candidate
from arena.entries.discovery import Warn
from arena.entries.entry import enters
from arena.entries.house_bots import can_play, why_it_cannot_play
from arena.entries.languages import is_program, language_name
from arena.errors import suggest
from arena.games.interface import carry_on, play_through
from arena.games.registry import game_names, game_targets, is_file, is_openspiel, load_game
from arena.games.views import as_given
from arena.play.cores import usable_cores
from arena.play.execution import ProgressListener
from arena.play.local_pool import LocalPool
from arena.play.pool import Pool, Reply, ResultT, drain
from arena.play.tasks import Inspect, Rehearsal, Rehearse, Task
from arena.referee.config import referee_config
from arena.referee.players import Bot, Costs
from arena.referee.record import Record
from arena.sandbox.limits import Fault, Limits, partial_sandbox
from arena.text import count, duration, one_line, printable
from arena.workspace import Workspace

_OUTPUT_SHOWN, _FUNCTIONS_SHOWN = 1500, 12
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


@dataclass
class GameCheck:
    game: str
    matches: list[Record] = field(default_factory=list)
    warning: str = ""

    @property
    def failure(self) -> Record | None:
        return next((match for match in self.matches if match.faults), None)

    @property
    def typical(self) -> float:
        """Its mean move, in microseconds."""
        means = [timing.mean for match in self.matches for timing in match.timings if timing]
        return fmean(means or [0])

    @property
    def slowest(self) -> int:
        timings = (timing for match in self.matches for timing in match.timings if timing)
        return max((timing.worst for timing in timings), default=0)


class Profile(NamedTuple):
    game: str
    functions: list[Profiled]


@dataclass
class Verdict:
    bot: Candidate
    limits: Limits
    problem: Fault | None = None  # one that stops it before any game
    games: list[GameCheck] = field(default_factory=list)
    output: bytes = b""
    fixes: dict[Fault, str] = field(default_factory=dict)  # found while its files were at hand
    costs: Costs = field(default_factory=Costs)
    profile: Profile | None = None
    for_entrant: bool = False  # who can change no option, and install nothing

    @property
    def faults(self) -> list[Fault]:
        failures = [check.failure.first_fault for check in self.games if check.failure]
        return [fault for fault in (self.problem, *failures) if fault]

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(check.warning for check in self.games if check.warning))

    def first_problem(self) -> str:
        """The first fault in one line, with its fix. Empty if there is none."""
        if not self.faults:
            return ""
        fault = self.faults[0]
        sentence = fault.detail if fault.detail.endswith(".") else f"{fault.detail}."
        return f"{fault.reason}: {sentence} {self.fixes.get(fault, '')}".strip()

    def remarks(self, *, is_in: bool) -> str:
        """Whatever is amiss, in one line."""
        despite = ["It is in, though it fails:"] * bool(is_in and self.faults)
        return " ".join([*despite, self.first_problem(), *self.warnings]).strip()

    def lines(self) -> Iterator[str]:
        """The whole story, as plain text."""
        if self.problem:
            yield f"FAIL  {self.problem.reason}: {self.problem.detail}"
            yield from _explain(self.problem, self.fixes.get(self.problem, ""), [])
        explained = set()
        width = max((len(check.game) for check in self.games), default=0)
        for check in self.games:
            failure = check.failure
            if failure is None or (fault := failure.first_fault) is None:
                yield f"pass  {check.game:{width}}  {self.times(check)}"
                continue
            yield f"FAIL  {check.game:{width}}  {fault.reason}: {fault.detail}"
            fix = self.fixes.get(fault, "")
            if (kind := fix or fault.detail) not in explained:
                explained.add(kind)
                yield from _explain(fault, fix, _position(check.game, failure))
        if self.bot.main:
            yield main_in_words(self.bot)
        if self.bot.note:
            yield printable(self.bot.note)
        if self.costs.memory:
            yield self._costs()
        for warning in self.warnings:
            yield f"Warning: {warning}"
        if self.faults and self.output:
            yield "The last that it printed:"
            printed = self.output[-_OUTPUT_SHOWN:].decode("utf-8", "replace").rstrip()
            yield textwrap.indent(printable(printed, keep="\n\t"), "      ")
        if self.profile:
            yield from _profile_table(self.profile)

    def clues(self) -> str:
        """What the whole story adds to `first_problem`, without saying that again."""
        failure = next(((each.game, each.failure) for each in self.games if each.failure), None)
        position = _position(*failure) if failure and failure[1].hands else []
        trace = self.faults[0].traceback.rstrip()
        if trace.startswith("Traceback"):  # whose last lines are the error itself
            trace = re.sub(r"(\n\S.*)+\Z", "", trace)
        printed = self.output[-_OUTPUT_SHOWN:].decode("utf-8", "replace").rstrip()
        parts = trace, "\n".join(position), printed and f"The last that it printed:\n{printed}"
        return "\n\n".join(filter(None, parts))

    def times(self, check: GameCheck) -> str:
        limit = self.limits.move_time
        return (
            f"{count(len(check.matches), 'match')}, "
            f"typical {duration(check.typical)}, slowest move {duration(check.slowest)} "
            f"of {limit:g} s{_closeness(check.slowest / 1e6, limit)}"
        )

    def _costs(self) -> str:
        (seconds, held), limits = self.costs, self.limits
        return (
            f"It loaded in {duration(seconds * 1e6)} of {limits.load_time:g} s"
            f"{_closeness(seconds, limits.load_time)}. Its peak memory was {held / 2**20:.0f} MB "
            f"of {limits.memory} MB{_closeness(held / 2**20, limits.memory)}."
        )


def main_in_words(bot: Candidate) -> str:
    """Which file plays, and in what language. Empty for an installed bot."""
    if not bot.main:
        return ""
    name = bot.main_in_home or bot.main.name
    return printable(f"Main file: {name} ({language_name(bot.main)}).")


def _closeness(used: float, limit: float) -> str:
    return ", close to the limit" if used > 0.8 * limit else ""


def _profile_table(profile: Profile) -> Iterator[str]:
    if not (whole := sum(each.own for each in profile.functions)):
        yield f"There is no profile, since it failed in {profile.game} under the profiler."
        return
    yield f"\nWhere its time went in {profile.game}:"
    yield f"{'Itself':>7} {'In all':>7} {'Calls':>11}  Function"
    for name, calls, own, total in profile.functions[:_FUNCTIONS_SHOWN]:
        yield f"{own / whole:7.1%} {min(total / whole, 1):7.1%} {calls:11,}  {name}"
    yield '"In all" includes what it calls. The profiler makes small functions look slower.\n'


def _given(game: str, match: Record) -> Any:
    """The state in which a bot failed."""
    state = carry_on(play_through(load_game(game).start(match.deal), match.all_moves()))
    return state if state.is_over else as_given(state)


def _position(game: str, match: Record) -> list[str]:
    given = _given(game, match)
    shown = [printable(str(given), keep="\n")]
    if isinstance(given, SimpleNamespace):  # a view, which may hold thousands of numbers
        shown = [one_line(f"{key} = {value!r}", 600) for key, value in vars(given).items()]
    return [*shown, one_line(f"Legal moves: {', '.join(map(str, given.legal_moves))}", 2000)]


def _explain(fault: Fault, fix: str, position: list[str]) -> Iterator[str]:
    for paragraph in ("\n".join(position), fault.traceback.rstrip(), fix and f"Fix: {fix}"):
        if paragraph:
            yield "\n" + textwrap.indent(paragraph, "      ")
    yield ""


Check = Callable[[Sequence[Candidate]], list[Verdict]]


def check_bots(
    bots: Sequence[Candidate],
    games: Sequence[str],
    limits: Limits,
    workspace: Workspace,
    warn: Warn,
    *,
    thorough: bool = True,
    profile: bool = False,
    for_entrant: bool = False,
    progress: Callable[[int, int], None] = lambda finished, total: None,
) -> list[Verdict]:
    """With no `games`, each plays those that it enters. `thorough` also checks that it repeats.

    `progress` hears how many bots are finished, and how many there are, as each one finishes.
    """
    if not bots:
        return []
    wanted = list(games) or game_names()
    verdicts = {bot.name: Verdict(bot, limits, for_entrant=for_entrant) for bot in bots}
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
    games: Sequence[str],
    limits: Limits,
    workspace: Workspace,
    listener: ProgressListener,
    *,
    for_entrant: bool = False,
) -> Check:
    """The one that an entry must pass to be taken in."""
    progress = partial(listener.progress, note="")
    return lambda bots: check_bots(
        bots,
        games,
        limits,
        workspace,
        listener.warn,
        thorough=False,
        for_entrant=for_entrant,
        progress=progress,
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
            if enters(reply.result, name) and can_play(verdict.bot, name):
                verdict.games.append(check := GameCheck(name))
                task = Rehearse(self._bot, game, _DEALS, _SECONDS_A_GAME)
                self._submit(task, partial(self._rehearsed, game, check))
        if not verdict.games:
            problem = _enters_nothing(reply.result or [], self._games, verdict.bot)
            verdict.problem = Fault("games", worded(problem, for_entrant=verdict.for_entrant))

    def _rehearsed(self, game: int, check: GameCheck, reply: Reply[Rehearsal]) -> None:
        verdict, (records, costs, _) = self._verdict, reply.result
        verdict.costs = verdict.costs.or_more(costs)
        if records[-1].faults or not verdict.output:
            verdict.output = reply.logs.output.get(self._bot.number, b"")
        if fault := records[-1].first_fault:
            self._find_fix(fault, _given(check.game, records[-1]) if records[-1].hands else None)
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

    def _find_fix(self, fault: Fault, state: object = None) -> None:
        verdict = self._verdict
        fix = fix_for(fault, verdict.bot, verdict.output, state)
        verdict.fixes.setdefault(fault, worded(fix, for_entrant=verdict.for_entrant))


def _compare(first: list[Record], again: list[Record]) -> str:
    if again[-1].faults:
        return ""
    before, repeated = ([match.all_moves() for match in matches] for matches in (first, again))
    if repeated[: len(before)] != before:
        return _UNREPEATABLE
    return _REMEMBERS if repeated[len(before) :] != before[::-1] else ""


def _enters_nothing(declared: list[str], games: list[str], bot: Candidate) -> str:
    if not declared and (cause := why_it_cannot_play(bot, games[0])):
        return f"{bot.name} cannot play: {cause}.[[ Change --game.]]"
    name = "games" if bot.main and is_program(bot.main) else "GAMES"
    asked = "any rule set" if games == game_names() else " or ".join(games)
    hint = suggest(declared[0], games) if declared and games == game_names() else ""
    if unasked := [
        each for each in declared if is_file(each) or is_openspiel(each) or each in game_targets()
    ]:
        hint = f" Try --game {printable(unasked[0])}"
    listed = printable(str(declared)[:200])
    return f"{name} = {listed} does not enter {asked}. Change {name}[[ or --game]].[[{hint}]]"
