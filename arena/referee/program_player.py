"""A bot in another language, which speaks the public line protocol. Nothing it says is trusted."""

import contextlib
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from arena.botside.params import Param, as_text, read_values
from arena.botside.wire import Profiled
from arena.errors import IllegalMove
from arena.games.display import display_of, protocol_line
from arena.games.interface import find_move, match_totals, traits_of
from arena.games.registry import load_game
from arena.referee.players import DiedWhileIdle
from arena.sandbox.clock import Timing
from arena.sandbox.limits import (
    KILLED_BY_SIGNAL,
    SHORT_OF_THREADS,
    FaultReason,
    Forfeit,
    Limits,
    Slip,
    died,
    out_of_memory,
)
from arena.sandbox.process import ConfinedProcess
from arena.text import one_line

if TYPE_CHECKING:
    from arena.sandbox.building.builder import Runnable

LONGEST_LINE = 4096
_START = b"\n"  # read by the fork server's child, which then becomes the program
_SEED_BITS = 53
# How each runtime's last words begin. They choose between forfeits, so a lie gains nothing.
_OUT_OF_MEMORY = re.compile(rb"OutOfMemoryError|bad_alloc|memory allocation of|out of memory")
_UNCAUGHT = re.compile(rb"Exception in thread|panicked at|panic: |terminate called|\nNode\.js v")
# The error's type alone, since its message may differ from one run to the next.
_ERROR_NAME = re.compile(
    rb"""thread "main" ([\w.$]{1,80})|instance of '([\w:]{1,80})|\n(\w{0,40}Error): """
)


def greeting(params: Sequence[Param], values: str) -> str:
    """A program's first lines. `values` are those of its parameters that were set."""
    chosen = read_values(values)
    lines = (f"param\t{name}\t{as_text(chosen.get(name, usual))}\n" for name, usual, _, _ in params)
    return "".join(lines) + "arena\t1\n"


def match_lines(state: Any, game: str, deal: str, seed: int) -> str:
    """They come with its first question, which is of this state."""
    seed >>= 64 - _SEED_BITS
    if traits_of(state.game).hands_apart:
        return f"match\t{game}\t{state.seat_of(state.player)}\t{seed}\n"
    return f"match\t{game}\t{state.player}\t{seed}\ndeal\t{' '.join(deal.split())}\n"


def end_line(state: Any) -> str:
    is_apart = traits_of(state.game).hands_apart
    return protocol_line("end", state.closing_scores if is_apart else match_totals(state))


class ProgramPlayer:
    """A `LoadedBot`, though a compiled class cannot inherit from one."""

    def __init__(
        self,
        process: ConfinedProcess,
        runnable: "Runnable",
        values: str,
        limits: Limits,
        last_words: Callable[[], bytes],
    ) -> None:
        """Starts the program, and waits until it is ready. Raises Forfeit if it never is."""
        self.process, self._clock, self._limits = process, process.clock, limits
        self.declared_games, self._grace, self._last_words = (
            runnable.games,
            runnable.grace,
            last_words,
        )
        self.declared_params = runnable.params
        self._unread = b""
        self._match: tuple[str, str, int] | None = None  # until the bot has heard of it
        self._moves_heard = 0
        try:
            self._load(greeting(runnable.params, values))
        except Forfeit as forfeit:
            raise forfeit.while_loading() from None
        self.load_time = self._clock.seconds_used()
        self.profile: list[Profiled] = []

    def begin(self, game: str, deal: str, seed: int, place: int) -> None:
        """The bot hears of the match with its first question."""
        self._match, self._moves_heard = (game, deal, seed), 0
        self._traits = traits_of(load_game(game))
        self.process.begin_match(self._limits.move_time, self._grace)

    def choose(self, state: Any, moves: Sequence[str]) -> str:
        heading, clock = "", self._clock
        if self._match:
            heading = match_lines(state, *self._match)
            compiled = vars(type(state)).get("_turn_lines")
            self._turn_lines = compiled or display_of(state.game).turn_lines
        news = (
            "" if self._traits.secrets else "\t".join(["moves", *moves[self._moves_heard :]]) + "\n"
        )
        lines = self._turn_lines(state)
        left = max(clock.allowed - clock.read() + clock.move_began, 0) // 1_000_000
        question = f"{heading}{news}{lines}go\t{left}\n"
        try:
            answer = self._ask(question.encode())
        except BrokenPipeError:
            if heading and self.process.matches > 1:
                self.process.spoil()
                raise DiedWhileIdle from None
            raise self._death() from None
        self._match, self._moves_heard = None, len(moves)
        if not clock.end_move():
            self.process.spoil()
            raise self.process.verdict or clock.out_of_time()
        if answer not in lines[lines.rindex("\nlegal\t") + 7 : -1].split("\t"):
            try:
                find_move(state.legal_moves, answer)
            except IllegalMove:
                self.process.spoil()  # its real answer may be the next line
        return answer

    def finish(self, state: Any, moves: Sequence[str]) -> bool:
        if self._unread:
            self.process.spoil()
        if not (self._match or self.process.spoiled):
            with contextlib.suppress(BrokenPipeError):
                self.process.tell(end_line(state).encode())
        return False

    def scrub(self, text: str) -> str:
        return text

    def has_printed(self) -> bool:
        return self.process.has_printed()

    def timing(self) -> Timing | None:
        return self._clock.timing()

    def _load(self, first_lines: str) -> None:
        try:
            answer = self._ask(_START + first_lines.encode())
        except BrokenPipeError:
            raise self._death() from None
        if not self._clock.end_move():
            raise self.process.verdict or self._clock.out_of_time()
        if answer.lower() != "ready":
            said = one_line(answer, 60) or "an empty line"
            raise Forfeit(
                FaultReason.PROTOCOL,
                f"printed {said}, where it should say ready",
                slip=Slip.NOT_READY,
            )

    def _ask(self, question: bytes) -> str:
        """Its next line. One too many is its next answer, however the pipe has cut its output."""
        if self._unread:
            self.process.tell(question)
            data = self._unread
        elif not (data := self.process.ask(question, LONGEST_LINE)):
            raise self._death()
        while b"\n" not in data and len(data) < LONGEST_LINE:
            if not (more := self.process.ask(b"", LONGEST_LINE - len(data))):
                raise self._death()
            data += more
        line, newline, self._unread = data.partition(b"\n")
        if not newline:
            self.process.spoil()
            raise Forfeit(
                FaultReason.PROTOCOL,
                f"printed a line of over {LONGEST_LINE} bytes",
                slip=Slip.LONG_LINE,
            )
        return line.decode("utf-8", "replace").strip()

    def _death(self) -> Forfeit:
        status, said = self.process.end(), self._last_words()
        if self.process.verdict:
            return self.process.verdict
        if self.process.was_refused_a_thread:
            return Forfeit(FaultReason.MEMORY, SHORT_OF_THREADS)
        if status == KILLED_BY_SIGNAL:
            return died(status)
        if _OUT_OF_MEMORY.search(said):
            return out_of_memory(self._limits.memory)
        if status and _UNCAUGHT.search(said):
            found = _ERROR_NAME.search(said)
            name = f" ({b''.join(found.groups(b'')).decode()})" if found else ""
            return Forfeit(
                FaultReason.EXCEPTION, f"ended with an error that it did not catch{name}"
            )
        return died(status)
