"""One bot's process, as the referee sees it. Nothing that it says is trusted."""

import contextlib
import json
import os
import re
import signal
import tempfile
from os import read, write
from pathlib import Path
from typing import Any

from arena.botside import wire
from arena.botside.fork_server import remove_folder
from arena.botside.wire import STAMP_SIZE, TAB
from arena.entries.entry import Entry
from arena.sandbox import process_stats
from arena.sandbox.fork_server import ForkServer
from arena.sandbox.limits import FaultReason, Forfeit, Limits
from arena.text import one_line, printable

SLEEP_RESERVE = 1.0  # seconds a match that a bot may block beyond its moves' own time
_FOLDERS = re.compile(r"(?<![\w./<])/(?:[^\s/'\"]+/)+")
_QUOTED_FOLDERS = re.compile(r"(?<=['\"])/[^'\"\n]*/")
_ADDRESS = re.compile(r"\b0x[0-9a-f]{8,}")


class DiedWhileIdle(Exception):
    """The process ended between matches, which forfeits neither."""


class BotProcess:
    """The referee's thread asks; the watchdog's thread reads the public fields, and may `stop`."""

    def __init__(self, fork_server: ForkServer, limits: Limits) -> None:
        self._fork_server, self._limits = fork_server, limits
        self.scratch = tempfile.mkdtemp(dir=fork_server.scratch)
        self._home = self.scratch
        questions, self._questions = os.pipe()
        self._answers, answers = os.pipe()
        self.output, output = os.pipe()
        os.set_blocking(self.output, False)
        self.pid = fork_server.fork([questions, answers, output])
        for pipe in (questions, answers, output):
            os.close(pipe)
        self._status: int | None = None
        self.clock = process_stats.cpu_clock(self.pid)
        self.clock_started = 0
        self.allowed = int(limits.load_time * 1e9)
        self.reserve = SLEEP_RESERVE
        self.asked = False
        self.playing = True
        self.spoiled = False  # it must not play another match
        self.verdict: Forfeit | None = None
        self._stamp = bytes(STAMP_SIZE)
        self._matches = 0
        self.begin(b"")

    def confine(self, entry: Entry | None, root: Path, seed: int) -> list[str]:
        """Have the process confine itself. Returns what this system does not enforce."""
        path = str(root / entry.path) if entry and entry.path else ""
        self._home = os.path.dirname(path) or self.scratch
        orders = wire.note(
            path=path,
            target=entry.target if entry else "",
            with_siblings=bool(entry and entry.with_siblings),
            scratch=self.scratch,
            seed=seed,
            memory=self._limits.memory,
            move_time=self._limits.move_time,
        )
        allowed, self.allowed = self.allowed, 30 * 10**9  # no code of the bot's has run yet
        try:
            return list(self._exchange(orders)["not_enforced"])
        except Forfeit as forfeit:
            raise ChildProcessError(f"a bot's process could not be set up: {forfeit}") from None
        finally:
            self.allowed = allowed

    def load(self) -> list[str] | None:
        """Run the bot's top-level code. Returns its GAMES."""
        try:
            games: list[str] | None = self._exchange(b"\n").get("games")
            if games is not None and not wire.is_games(games):
                raise self._junk()
        except Forfeit as forfeit:
            self.spoiled = True
            raise Forfeit(FaultReason.LOAD, *forfeit.fault[1:]) from None
        self.allowed = int(self._limits.move_time * 1e9)
        self._matches = 0
        return games

    def begin(self, heading: bytes) -> None:
        """Start a match. The bot hears of it with its first question."""
        self._heading, self._seen = heading, 0
        self._match_started, self._moves, self.slowest = self.clock_started, 0, 0
        self.reserve = SLEEP_RESERVE
        self._matches += 1

    def ask(self, state: object, moves: bytes) -> bytes:
        """Given the match's moves so far, return the bot's: each is a tab and its text."""
        stamp = self._stamp
        self.asked = True
        try:
            write(self._questions, b"".join((stamp, self._heading, moves[self._seen :], b"\n")))
            answer = read(self._answers, 400)
        except BrokenPipeError:
            if self._heading and self._matches > 1:
                self.spoiled = True
                raise DiedWhileIdle from None
            answer = b""
        self.asked = False
        now = self.clock()
        spent = now - self.clock_started
        self.clock_started, self._stamp = now, now.to_bytes(STAMP_SIZE)
        self._heading, self._seen = b"", len(moves)
        self._moves += 1
        if spent > self.slowest:
            self.slowest = spent
            if spent > self.allowed:
                self.spoiled = True
                raise self.verdict or self.out_of_time()
        if not answer.startswith(stamp + TAB):
            self._read_note(stamp, answer)
            raise self._junk()
        return answer[STAMP_SIZE:]

    def microseconds(self) -> tuple[int | None, int | None]:
        """The mean and the worst CPU time of this match's moves."""
        if not self._moves:
            return None, None
        mean = (self.clock_started - self._match_started) // self._moves
        return mean // 1000, self.slowest // 1000

    def out_of_time(self) -> Forfeit:
        return Forfeit(FaultReason.TIMEOUT, f"used more than {self.allowed / 1e9:g} s of CPU time")

    def stop(self, verdict: Forfeit | None) -> None:
        """End it from another thread: first with a signal that logs where it was, then for good."""
        number = signal.SIGKILL if self.verdict or not verdict else signal.SIGTERM
        self.verdict, self.spoiled = self.verdict or verdict, True
        if self._status is None:
            with contextlib.suppress(OSError):
                os.killpg(self.pid, number)

    def close(self) -> None:
        self._reap()
        self.close_pipes()
        remove_folder(self.scratch)

    def close_pipes(self) -> None:
        for pipe in (self._questions, self._answers, self.output):
            os.close(pipe)

    def scrub(self, text: str) -> str:
        """Without folders and addresses, which are private and differ from run to run."""
        text = text.replace(self._home + os.sep, "").replace(self.scratch + os.sep, "")
        text = text.replace(self._home, ".").replace(self.scratch, ".")
        return _ADDRESS.sub("0x...", _FOLDERS.sub(".../", _QUOTED_FOLDERS.sub(".../", text)))

    def _reap(self) -> int:
        if self._status is None:
            self._status = self._fork_server.reap(self.pid)
        return self._status

    def _exchange(self, question: bytes) -> dict[str, Any]:
        stamp = self._stamp
        self.asked = True
        with contextlib.suppress(BrokenPipeError):
            write(self._questions, stamp + question)
        note = self._read_note(stamp, read(self._answers, 4096))
        self.clock_started = self.clock()
        self._stamp = self.clock_started.to_bytes(STAMP_SIZE)
        return note

    def _read_note(self, stamp: bytes, answer: bytes) -> dict[str, Any]:
        """Finish reading an answer that is not a move. Raises Forfeit if it is bad news."""
        self.asked = True
        try:
            while answer.startswith(stamp + b"{") and not answer.endswith(b"\n"):
                more = read(self._answers, wire.LONGEST_NOTE)
                answer = answer + more if more else b""
                if len(answer) > wire.LONGEST_NOTE:
                    raise self._junk()
        finally:
            self.asked = False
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
        if note.get("memory") is True:
            self.spoiled = True
            reason, detail = (
                FaultReason.MEMORY,
                f"needed more than {self._limits.memory} MB of memory",
            )
        if where:
            detail += f" ({one_line(where, 80)})"
        return Forfeit(reason, detail, printable(trace.replace(self._home + os.sep, ""), "\n"))

    def _junk(self) -> Forfeit:
        self.spoiled = True
        return Forfeit(
            FaultReason.PROTOCOL, "wrote to the referee's connection, which is not its to use"
        )

    def _death(self) -> Forfeit:
        self.spoiled = True
        status = self._reap()
        if self.verdict:
            return self.verdict
        if status in (wire.CONNECTION_LOST, -signal.SIGKILL):
            return Forfeit(FaultReason.CRASH, "its process was killed, or closed its descriptors")
        if status == wire.STRAY_EXCEPTION:
            return Forfeit(
                FaultReason.EXCEPTION, "raised an exception between moves; cancel any alarm"
            )
        if status < 0:
            return Forfeit(FaultReason.CRASH, f"its process died: {signal.strsignal(-status)}")
        return Forfeit(FaultReason.CRASH, f"its process exited with status {status}")
