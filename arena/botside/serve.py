"""The life of a Python bot's confined process: load the bot, and answer for it."""

import errno
import faulthandler
import io
import os
import signal
import sys
import traceback
from os import read, write
from typing import Any, NoReturn

from arena.botside import dice, libraries, loader, params, wire
from arena.botside.clock import turn
from arena.botside.orders import Layout, LoadOrder, read_line
from arena.botside.wire import LONGEST_MOVE, STAMP_SIZE, TAB
from arena.errors import IllegalMove
from arena.games.interface import carry_on, find_move, is_in_one_file, traits_of
from arena.games.registry import load_game

_OUT_OF_MEMORY = wire.note(error="MemoryError", memory=True, traceback="")
_exit = os._exit


class _CappedOutput(io.FileIO):
    """Drops what no log would keep, so that a chatty bot loses little time to it."""

    limit = wire.USUAL_PRINT_LIMIT
    room = limit.size

    def write(self, data: Any) -> int:
        if self.room >= 0:
            _CappedOutput.room -= super().write(data[: self.room + 1])
        return len(data)


def capture_output(limit: wire.PrintLimit) -> None:
    """It may be done before a fork, since it goes by the descriptors' numbers."""
    _CappedOutput.limit, _CappedOutput.room = limit, limit.size
    sys.stdout = io.TextIOWrapper(
        _CappedOutput(1, "w", closefd=False),
        "utf-8",
        "backslashreplace",
        "\n",
        line_buffering=True,
        write_through=True,  # half a line belongs to its move too
    )
    # A crash, or the referee's warning before it ends a slow bot, leaves the line in the log.
    faulthandler.enable(2)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, 2, chain=True)


def _spell(move: object) -> bytes:
    return TAB + str(move).strip().encode("utf-8", "backslashreplace")[:LONGEST_MOVE]


class Host:
    def __init__(self, questions: int, answers: int, entry: Layout) -> None:
        self._questions, self._answers = questions, answers
        self._entry = entry
        self._profiler: Any = None

    def live(self) -> NoReturn:
        question = self._next_question()
        order = LoadOrder(*read_line(question[STAMP_SIZE:]))
        sys.argv = [order.target or self._entry.main_file]
        sys.stderr = sys.stdout
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._disconnect)
        try:
            if order.without_house_bots:
                loader.bar_house_bots()
            dice.seed_all(order.seed)
            bot = loader.load(self._entry, order.target, order.params)
        except BaseException as error:
            self._answer(question, self._describe(error))
            _exit(0)
        if order.profiled:
            from arena.botside.profiling import Profiler

            self._profiler = Profiler(bot.play)
            bot = bot._replace(play=self._profiler.play)
        declared = list(params.declared.values())
        hears_end = bool(bot.match_over or order.profiled)
        used = libraries.in_use(self._entry.home)
        note = wire.note(games=bot.games, params=declared, hears_end=hears_end, libraries=used)
        self._answer(question, note)
        turn.seconds = order.move_time
        try:
            self._play(bot)
        except BaseException as error:
            if getattr(error, "errno", None) == errno.EBADF:
                raise
            traceback.print_exc(limit=-1)
            _exit(wire.STRAY_EXCEPTION)

    def _disconnect(self) -> None:
        """An unconfined bot's child must not keep the referee waiting for a dead bot's answer."""
        for pipe in (self._questions, self._answers):
            os.dup2(0, pipe, inheritable=False)

    def _play(self, bot: loader.BotCode) -> NoReturn:
        play, questions, answers = bot.play, self._questions, self._answers
        known: dict[bytes, Any] = {}  # moves by their text
        spelled: dict[int, bytes] = {}  # the answer for each of those, by its identity
        game_name, in_one_file, is_blind = "", False, False
        state: Any = None
        while True:
            question = read(questions, 448)  # most are shorter, and a small buffer is quicker
            if not question.endswith(b"\n"):
                question = self._next_question(question)
            try:
                fields = question[STAMP_SIZE:-1].split(TAB)
                if heading := fields.pop(0):
                    name, deal, seed = wire.read_heading(heading)
                    if name != game_name or len(known) > 10_000:
                        game_name, known, spelled = name, {}, {}
                    game: Any = load_game(name)
                    in_one_file, is_blind = is_in_one_file(game), traits_of(game).secrets
                    if not is_blind:
                        state = carry_on(
                            game.start(deal) if deal or not in_one_file else game.lone_hand()
                        )
                    dice.seed_all(seed)
                    if _CappedOutput.limit.each_match:
                        _CappedOutput.room = _CappedOutput.limit.size
                if is_end := bool(fields) and not fields[-1]:
                    fields.pop()
                if is_blind:
                    state = wire.read_view(fields.pop())
                for text in fields:
                    try:
                        state = state.apply(known[text])
                    except (KeyError, IllegalMove):
                        spelled.pop(id(known.get(text)), None)
                        known[text] = move = find_move(state.legal_moves, text.decode())
                        spelled[id(move)] = TAB + text
                        state = state.apply(move)
                    if state.is_over:
                        state = carry_on(state)
                turn.question = question
                shown = state.position if in_one_file and not is_blind else state
                if is_end:
                    answer = self._end_match(bot, shown)
                else:
                    move = play(shown)
                    answer = spelled.get(id(move)) or _spell(move)
            except BaseException as error:
                answer = self._describe(error)
            write(answers, question[:STAMP_SIZE] + answer)

    def _end_match(self, bot: loader.BotCode, state: Any) -> bytes:
        if bot.match_over:
            bot.match_over(state)
        return wire.note(profile=self._profiler.rows() if self._profiler else [])

    def _describe(self, error: BaseException) -> bytes:
        try:
            return loader.describe_error(error, self._entry.home if self._entry.main else "\0")
        except MemoryError:
            return _OUT_OF_MEMORY

    def _next_question(self, begun: bytes = b"") -> bytes:
        while len(begun) <= STAMP_SIZE or not begun.endswith(b"\n"):
            more = read(self._questions, 65_536)
            if not more:
                _exit(0)
            begun += more
        return begun

    def _answer(self, question: bytes, answer: bytes) -> None:
        write(self._answers, question[:STAMP_SIZE] + answer)
