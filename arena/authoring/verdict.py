"""What a check found, and how it is told."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from arena.botside.wire import Profiled
from arena.entries.candidate import Candidate
from arena.entries.languages import language_name
from arena.games.interface import carry_on, play_through
from arena.games.registry import load_game
from arena.referee.players import Costs
from arena.referee.record import Record
from arena.sandbox.forfeits import Fault
from arena.sandbox.limits import Limits
from arena.text import count, duration, printable

_OUTPUT_SHOWN, _FUNCTIONS_SHOWN = 1500, 12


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


def _position(game: str, match: Record) -> list[str]:
    state = carry_on(play_through(load_game(game).start(match.deal), match.all_moves()))
    return [str(state), f"Legal moves: {', '.join(map(str, state.legal_moves))}"]


def _explain(fault: Fault, fix: str, position: list[str]) -> Iterator[str]:
    for paragraph in ("\n".join(position), fault.traceback.rstrip(), fix and f"Fix: {fix}"):
        if paragraph:
            yield "\n" + textwrap.indent(paragraph, "      ")
    yield ""
