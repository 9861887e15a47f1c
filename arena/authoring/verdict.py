"""What a check found, and how it is told."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from arena.authoring.error_hints import fix_for
from arena.entries.candidate import Candidate
from arena.games.interface import carry_on, play_through
from arena.games.registry import load_game
from arena.referee.record import Record
from arena.sandbox.forfeits import Fault
from arena.sandbox.limits import Limits
from arena.text import count, duration, printable

_OUTPUT_SHOWN = 1500


@dataclass
class GameCheck:
    game: str
    matches: list[Record] = field(default_factory=list)
    warning: str = ""

    @property
    def failure(self) -> Record | None:
        return next((match for match in self.matches if match.faults), None)


@dataclass
class Verdict:
    bot: Candidate
    limits: Limits
    problem: Fault | None = None  # one that stops it before any game
    games: list[GameCheck] = field(default_factory=list)
    output: bytes = b""
    fixes: dict[Fault, str] = field(default_factory=dict)  # found while its files were at hand

    @property
    def faults(self) -> list[Fault]:
        failures = [check.failure.first_fault for check in self.games if check.failure]
        return [fault for fault in (self.problem, *failures) if fault]

    def first_problem(self) -> str:
        """The first fault in one line, with its fix. Empty if there is none."""
        if not self.faults:
            return ""
        fault = self.faults[0]
        sentence = fault.detail if fault.detail.endswith(".") else f"{fault.detail}."
        return f"{fault.reason}: {sentence} {self._fix(fault)}".strip()

    def lines(self) -> Iterator[str]:
        """The whole story, as plain text."""
        if self.problem:
            yield f"FAIL  {self.problem.reason}: {self.problem.detail}"
            yield from _explain(self.problem, self._fix(self.problem), [])
        explained = set()
        width = max((len(check.game) for check in self.games), default=0)
        for check in self.games:
            failure = check.failure
            if failure is None or (fault := failure.first_fault) is None:
                matches = count(len(check.matches), "match")
                yield f"pass  {check.game:{width}}  {matches}, {self._slowest(check)}"
                continue
            yield f"FAIL  {check.game:{width}}  {fault.reason}: {fault.detail}"
            if (kind := self._fix(fault) or fault.detail) not in explained:
                explained.add(kind)
                yield from _explain(fault, self._fix(fault), _position(check.game, failure))
        for warning in dict.fromkeys(check.warning for check in self.games if check.warning):
            yield f"Warning: {warning}"
        if self.faults and self.output:
            yield "The last that it printed:"
            printed = self.output[-_OUTPUT_SHOWN:].decode("utf-8", "replace").rstrip()
            yield textwrap.indent(printable(printed, keep="\n\t"), "      ")

    def _fix(self, fault: Fault) -> str:
        return self.fixes[fault] if fault in self.fixes else fix_for(fault)

    def _slowest(self, check: GameCheck) -> str:
        timings = [timing for match in check.matches for timing in match.timings if timing]
        slowest = max((timing.worst for timing in timings), default=0)
        close = ", close to the limit" if slowest > 0.8e6 * self.limits.move_time else ""
        return f"slowest move {duration(slowest)} of {self.limits.move_time:g} s{close}"


def _position(game: str, match: Record) -> list[str]:
    state = carry_on(play_through(load_game(game).start(match.deal), match.all_moves()))
    return [str(state), f"Legal moves: {', '.join(map(str, state.legal_moves))}"]


def _explain(fault: Fault, fix: str, position: list[str]) -> Iterator[str]:
    for paragraph in ("\n".join(position), fault.traceback.rstrip(), fix and f"Fix: {fix}"):
        if paragraph:
            yield "\n" + textwrap.indent(paragraph, "      ")
    yield ""
