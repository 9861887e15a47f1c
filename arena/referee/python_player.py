"""A Python bot in a confined process, which speaks `botside.wire`. Nothing it says is trusted."""

import json
import os
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from arena.botside import private_copy, wire
from arena.botside.libraries import LIBRARIES
from arena.botside.orders import Layout, LoadOrder, as_line
from arena.botside.params import MOST_PARAMS, Param
from arena.botside.wire import STAMP_SIZE, TAB, Profiled
from arena.games.interface import State, traits_of
from arena.games.registry import load_game
from arena.referee.players import Bot, DiedWhileIdle
from arena.sandbox.clock import Timing
from arena.sandbox.limits import (
    KILLED_BY_SIGNAL,
    SHORT_OF_THREADS,
    FaultReason,
    Forfeit,
    Limits,
    died,
    out_of_memory,
)
from arena.sandbox.process import ConfinedProcess
from arena.text import one_line, printable

_FOLDERS = re.compile(r"(?<![\w./<])/(?:[^\s/'\"]+/)+")
_QUOTED_FOLDERS = re.compile(r"(?<=['\"])/[^'\"\n]*/")
_ADDRESS = re.compile(r"\b0x[0-9a-f]{8,}")
_PROFILER_SLOWS = 10  # so the bot is given that much more time, though it is not told


def _own_folders(original: Layout, scratch: str) -> list[str]:
    """Those that differ from process to process, or from run to run. The innermost come first."""
    copy = original._replace(home=scratch)
    folders = [os.path.dirname(copy.main_file), private_copy.working_folder(copy), scratch]
    if original.main:
        folders += [os.path.dirname(original.main_file), original.home]
    return sorted(set(folders), key=len, reverse=True)


def _profiled(row: Any) -> Profiled:
    name, calls, own, total = row
    return Profiled(one_line(str(name), 70), int(calls), float(own), float(total))


def _views_for(game: str) -> Any:
    """The module that packs a view, if this game has secrets. Other referees never import it."""
    return import_module("arena.games.views") if traits_of(load_game(game)).secrets else None


class PythonPlayer:
    """A `LoadedBot`, though a compiled class cannot inherit from one."""

    def __init__(self, process: ConfinedProcess, bot: Bot, layout: Layout, limits: Limits) -> None:
        """Runs the top level of the bot's code. Raises Forfeit if that fails."""
        entry = bot.entry
        order = LoadOrder(
            entry.target,
            bot.load_seed,
            limits.move_time,
            entry.params,
            bot.profiled,
            entry.without_house_bots,
        )
        self._move_time = limits.move_time * (_PROFILER_SLOWS if bot.profiled else 1)
        self.profile: list[Profiled] = []
        self.process, self._clock, self._limits = process, process.clock, limits
        self._layout = layout
        self._heading, self._moves_heard = "", 0
        self._has_failed = False  # so that it can be asked nothing more
        try:
            self.declared_games, self.declared_params = self._load(order)
        except Forfeit as forfeit:
            raise forfeit.while_loading() from None
        self.load_time = self._clock.seconds_used()

    def begin(self, game: str, deal: str, seed: int, place: int) -> None:
        """The bot hears of the match with its first question."""
        self._heading, self._moves_heard = wire.heading(game, deal, seed), 0
        self._place, self._views = place, _views_for(game)
        self.process.begin_match(self._move_time)

    def choose(self, state: State, moves: Sequence[str]) -> str:
        stamp = self._clock.move_began.to_bytes(STAMP_SIZE)
        if self._views is not None:
            moves, self._moves_heard = [self._views.packed_view(state)], 0
        answer = self._ask(stamp, moves, b"\n")
        if not (answer.startswith(stamp) and answer.startswith(TAB, STAMP_SIZE)):
            self._read_note(stamp, answer)
            raise self._junk()
        return answer[STAMP_SIZE + 1 :].decode("utf-8", "replace")

    def finish(self, state: State, moves: Sequence[str]) -> bool:
        if not self._hears_end or self._has_failed:
            return False
        stamp = self._clock.move_began.to_bytes(STAMP_SIZE)
        if self._views is not None:
            moves, self._moves_heard = [self._views.packed_ending(state, self._place)], 0
        try:
            note = self._read_note(stamp, self._ask(stamp, moves, TAB + b"\n"))
            self.profile = list(map(_profiled, note["profile"][: wire.MOST_PROFILED]))
        except DiedWhileIdle:
            return False
        except (TypeError, ValueError, LookupError, OverflowError):
            raise self._junk() from None
        return True

    def scrub(self, text: str) -> str:
        text = self._relative(text)
        return _ADDRESS.sub("0x...", _FOLDERS.sub(".../", _QUOTED_FOLDERS.sub(".../", text)))

    def has_printed(self) -> bool:
        return self.process.has_printed()

    def timing(self) -> Timing | None:
        return self._clock.timing()

    def _ask(self, stamp: bytes, moves: Sequence[str], ending: bytes) -> bytes:
        """Send the moves that it has not heard, and time its answer as one move."""
        news = self._heading
        for place in range(self._moves_heard, len(moves)):  # one or two, as a rule
            news += "\t" + moves[place]
        try:
            answer = self.process.ask(stamp + news.encode() + ending, 400)
        except BrokenPipeError:
            if self._heading and self.process.matches > 1:
                self._give_up()
                raise DiedWhileIdle from None
            answer = b""
        self._heading, self._moves_heard = "", len(moves)
        if not self._clock.end_move():
            self._give_up()
            raise self.process.verdict or self._clock.out_of_time()
        return answer

    def _relative(self, text: str) -> str:
        for folder in _own_folders(self._layout, self.process.scratch):
            text = re.sub(
                re.escape(folder) + rf"({re.escape(os.sep)}|(?![\w.-]))",
                lambda end: "" if end[1] else ".",
                text,
            )
        return text

    def _load(self, order: LoadOrder) -> tuple[list[str] | None, list[Param]]:
        """Returns the bot's GAMES and its parameters."""
        stamp = self._clock.move_began.to_bytes(STAMP_SIZE)
        try:
            answer = self.process.ask(stamp + as_line(order), 4096)
        except BrokenPipeError:
            answer = b""
        note = self._read_note(stamp, answer)
        self._clock.end_move()
        self._hears_end = note.get("hears_end") is True
        used = note.get("libraries")
        self.libraries = [name for name in LIBRARIES if isinstance(used, list) and name in used]
        games: list[str] | None = note.get("games")
        if games is not None and not wire.is_games(games):
            raise self._junk()
        try:
            return games, [Param(*each).checked() for each in note.get("params", [])[:MOST_PARAMS]]
        except (TypeError, ValueError, KeyError):
            raise self._junk() from None

    def _read_note(self, stamp: bytes, answer: bytes) -> dict[str, Any]:
        """Finish reading an answer that is not a move. Raises Forfeit if it is bad news."""
        while answer.startswith(stamp + b"{") and not answer.endswith(b"\n"):
            more = self.process.ask(b"", wire.LONGEST_NOTE)
            answer = answer + more if more else b""
            if len(answer) > wire.LONGEST_NOTE:
                raise self._junk()
        if not answer:
            raise self._death()
        try:
            note: dict[str, Any] = (
                json.loads(answer[STAMP_SIZE:]) if answer.startswith(stamp + b"{") else {}
            )
        except (ValueError, RecursionError):
            note = {}
        if not note:
            raise self._junk()
        if "error" in note:
            raise self._error(note)
        return note

    def _error(self, note: dict[str, Any]) -> Forfeit:
        error, where, trace = (
            value if isinstance(value := note.get(key), str) else ""
            for key in ("error", "where", "traceback")
        )
        reason, detail = FaultReason.EXCEPTION, one_line(self.scrub(error[:1000]))
        if self.process.was_refused_a_thread:
            reason, detail = FaultReason.MEMORY, SHORT_OF_THREADS
        elif note.get("memory") is True:
            self._give_up()
            reason, detail = FaultReason.MEMORY, out_of_memory(self._limits.memory).fault.detail
        if where:
            detail += f" ({one_line(where, 80)})"
        return Forfeit(reason, detail, printable(self._relative(trace), "\n"))

    def _give_up(self) -> None:
        self._has_failed = True
        self.process.spoil()

    def _junk(self) -> Forfeit:
        self._give_up()
        detail = "wrote to the referee's connection, which is not its to use"
        return Forfeit(FaultReason.PROTOCOL, detail)

    def _death(self) -> Forfeit:
        self._give_up()
        status = self.process.end()
        if self.process.verdict:
            return self.process.verdict
        if status == wire.CONNECTION_LOST:
            return died(KILLED_BY_SIGNAL)
        if status == wire.STRAY_EXCEPTION:
            detail = "raised an exception between moves; cancel any alarm"
            return Forfeit(FaultReason.EXCEPTION, detail)
        return died(status)
