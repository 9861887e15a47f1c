"""Plays one match. The referee's own state is the only truth."""

import logging
from collections import Counter, defaultdict
from random import Random
from typing import Any

from arena.botside.wire import LONGEST_MOVE, TAB, heading
from arena.errors import ArenaError, IllegalMove
from arena.games.interface import State, find_move
from arena.games.registry import load_game
from arena.players.cache import OUTPUT_LIMIT, ProcessCache, RefereeConfig
from arena.referee.record import DRAW, Fixture, Record, forfeited
from arena.sandbox.limits import Fault, FaultReason, Forfeit
from arena.sandbox.process import BotProcess, DiedWhileIdle
from arena.text import one_line

SPARRING_PARTNER = -1
_LOGGED_FORFEITS = 20  # for each bot; the database has them all
_NOT_BEGUN = (None, None, None)
log = logging.getLogger("arena.referee")


class SparringPartner:
    """Plays at random inside the referee, so that a trial depends on no other bot."""

    def __init__(self, seed: int) -> None:
        self._rng = Random(seed)

    def ask(self, state: State, moves: bytes) -> bytes:
        return TAB + str(self._rng.choice(state.legal_moves)).encode()

    def microseconds(self) -> tuple[None, None]:
        return None, None


def resolve(state: State, answer: bytes, process: BotProcess | SparringPartner) -> Any:
    """The legal move that an answer spells. Raises Forfeit if there is none."""
    text = answer[1:].decode("utf-8", "replace")
    try:
        return find_move(state.legal_moves, text)
    except IllegalMove:
        shown = one_line(process.scrub(text) if isinstance(process, BotProcess) else text, 60)
        legal = one_line(", ".join(map(str, state.legal_moves)), 80)
        detail = f"returned {shown or 'empty text'}; the legal moves were {legal}"
        raise Forfeit(FaultReason.ILLEGAL_MOVE, detail) from None


class Referee:
    def __init__(self, field: RefereeConfig, processes: ProcessCache) -> None:
        self.field, self.processes = field, processes
        self.last_faults: dict[int, Fault] = {}
        self._games = [load_game(name) for name in field.games]
        self._known_moves: list[dict[bytes, Any]] = [{} for _ in field.games]
        self._tracebacks: defaultdict[int, str] = defaultdict(str)
        self._traceback_size: Counter[int] = Counter()
        self._forfeits: Counter[int] = Counter()

    def play(self, fixture: Fixture) -> Record:
        faults = self.last_faults = {}
        players: list[Any] = []
        for seat in (0, 1):
            try:
                players.append(self._seat(fixture, seat))
            except Forfeit as forfeit:
                faults[seat] = forfeit.fault
        played = () if faults else self._play_hands(fixture, players)
        for bot in fixture.players:
            self.processes.release(bot)
        if faults:
            occasion = f"match {fixture.match}" if fixture.match else "a trial"
            for seat, fault in faults.items():
                self.note_fault(fixture.players[seat], fault, occasion)
            return forfeited(fixture, faults, *played)
        lead = played[1] + played[4] - played[2] - played[5]
        outcome = 0 if lead > 0 else 1 if lead < 0 else DRAW
        return Record(*fixture[:4], *fixture.players, outcome, None, *played)

    def note_fault(self, bot: int, fault: Fault, occasion: str) -> None:
        """Write a fault in the run's log and, with its traceback, in the bot's."""
        self._forfeits[bot] += 1
        if self._forfeits[bot] <= _LOGGED_FORFEITS:
            name = self.field.entries[bot].name
            log.warning("%s failed in %s: %s: %s", name, occasion, fault.reason, fault.detail)
        if self._traceback_size[bot] <= OUTPUT_LIMIT:
            text = f"--- {occasion}: {fault.reason}: {fault.detail}\n{fault.traceback}"
            self._tracebacks[bot] += text
            self._traceback_size[bot] += len(text)

    def take_tracebacks(self) -> dict[int, str]:
        taken, self._tracebacks = self._tracebacks, defaultdict(str)
        return dict(taken)

    def _seat(self, fixture: Fixture, seat: int) -> BotProcess | SparringPartner:
        bot, seed = fixture.players[seat], fixture.seeds[seat]
        if bot == SPARRING_PARTNER:
            return SparringPartner(seed)
        process = self.processes.take(bot)
        process.begin(heading(self.field.games[fixture.game], fixture.deal, seed))
        return process

    def _play_hands(self, fixture: Fixture, players: list[Any]) -> tuple[Any, ...]:
        """The record's fields from `moves1` on."""
        state = self._games[fixture.game].start(fixture.deal)
        known = self._known_moves[fixture.game]
        moves = b""
        fields: tuple[Any, ...] = ()
        for hand in (1, 2):
            begun = len(moves)
            try:
                while legal := state.legal_moves:
                    seat = state.player
                    try:
                        answer = players[seat].ask(state, moves)
                    except DiedWhileIdle:
                        players[seat] = self._seat(fixture, seat)
                        continue
                    move = known.get(answer)
                    if move is None or move not in legal:
                        move = resolve(state, answer, players[seat])
                        # The opponent hears the game's spelling, never the bot's.
                        answer = self._learn(fixture.game, move)
                    state = state.apply(move)
                    moves += answer
            except Forfeit as forfeit:
                self.last_faults[seat] = forfeit.fault
            fields += (moves[begun + 1 :].decode(), *state.scores)
            if hand == 1:
                if self.last_faults:
                    fields += _NOT_BEGUN
                    break
                state = state.second_hand()
        return (*fields, *players[0].microseconds(), *players[1].microseconds())

    def _learn(self, game: int, move: object) -> bytes:
        text = str(move)
        if not (text.isprintable() and 0 < len(text.encode()) <= LONGEST_MOVE):
            raise ArenaError(
                f"The game '{self.field.games[game]}' has a move, {text!r}, whose text is not one "
                "short line. arena.testing.check_game finds such faults."
            )
        answer, known = TAB + text.encode(), self._known_moves[game]
        if len(known) > 10_000:
            known.clear()
        known[answer] = move
        return answer
