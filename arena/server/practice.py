"""Visitors' matches against house bots. They stay here, since a deal can be a secret."""

import random
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Container
from typing import Any

from arena.authoring.practice import a_persons_deal, scenes, seated, verdict
from arena.botside.installed_bot import load_bot
from arena.contest.uploads import Refusal
from arena.games.display import display_of
from arena.games.interface import Game, find_move, match_totals, traits_of
from arena.games.registry import SACKSONS
from arena.games.views import as_given
from arena.referee.match import Match
from arena.report.html.frames import Camera, Frame, Shapes, choice_of, told

MOST_MATCHES = 1000
LONGEST_IDLE = 4 * 3600  # seconds
_VISITOR = 0  # their place in the match


class Practice:
    def __init__(self, game: Game, bot: str) -> None:
        self.id, self.game, self.used = secrets.token_urlsafe(16), game, time.monotonic()
        self._names = seated(game, _VISITOR, "you", bot)
        self._bot, self._choose = bot, load_bot(bot)
        rng = secrets.SystemRandom()
        self._deal = a_persons_deal(game, game.random_deal(rng), rng)
        self._moves: list[str] = []
        self._turns: list[int] = []  # how many moves had been made before each of the visitor's
        self._lock = threading.Lock()  # or two requests at once could each try a move

    def answer(self, turn: int | None = None, move: str | None = None) -> dict[str, Any]:
        """What follows the visitor's move at this turn, from 0.

        With no move, it is the whole match so far, once any later turn has been taken back.
        """
        with self._lock:
            seen = None if move is None else self._record(turn or 0, move)
            if move is None and turn is not None:
                self._moves = self._before(turn)
                del self._turns[turn:]
            match = Match(self.game, self._deal)
            match.catch_up(self._moves)
            random.seed()  # so that the bots' past moves say nothing of their next
            while not match.is_over and match.state.player != _VISITOR:
                has_moved = match.play(str(self._choose(as_given(match.state))))
                assert has_moved, "a house bot's moves are legal"
            self._moves = match.moves
            return self._shown(match, seen)

    def _record(self, turn: int, move: str) -> int:
        """Returns how many moves came before it. An earlier turn's takes back all since."""
        if turn == len(self._turns) - 1 and self._moves[self._turns[turn]] == move:
            return self._turns[turn]  # asked again, since the answer was lost
        before, match = self._before(turn), Match(self.game, self._deal)
        match.catch_up(before)
        self._moves = [*before, str(find_move(match.state.legal_moves, move))]
        self._turns[turn:] = [len(before)]
        return len(before)

    def _before(self, turn: int) -> list[str]:
        if turn > len(self._turns) or (turn < len(self._turns) and not self._can_undo):
            raise Refusal(409, "That turn cannot be played now. Start a new match.")
        return self._moves[: [*self._turns, len(self._moves)][turn]]

    @property
    def _can_undo(self) -> bool:
        return not traits_of(self.game).hands_apart

    def _shown(self, match: Match, seen: int | None) -> dict[str, Any]:
        shapes, frames = Shapes(), list[Frame]()
        camera, display = Camera(self.game, shapes, _VISITOR), display_of(self.game)
        start = self.game.start(self._deal)
        for scene in scenes(start, match.moves, seen, self._names, _VISITOR):
            frame: Frame = {"remarks": " ".join(scene.remarks)}
            if scene.state and scene.state.is_over:
                frame["ends"] = True
            if scene.step:
                frame |= told(display, *scene.step) | {"why": scene.reason.words}
            if scene.step and scene.state and not frames:
                camera.picture(scene.step[0])  # so that the move's changes are marked
            frames.append(
                frame | (camera.frame(scene.state, scene.reason.places) if scene.state else {})
            )
        state = match.state
        return {
            "match": self.id,
            "players": self._names,
            "shapes": shapes.items,
            "frames": frames,
            "bot": self._bot,
            "turn": len(self._turns),
            "legal": [choice_of(state, move, camera.board) for move in state.legal_moves],
            "calls": "" if match.is_over else display.calls_for(state),
            "can_undo": self._can_undo,
            "result": verdict(match_totals(state), self._names, _VISITOR)
            if match.is_over
            else None,
        }


def games_on_offer(game: str) -> list[str]:
    """The contest's own; and where that is one of Sackson's, the other too."""
    family = game.partition("-")[0]
    others = {"playoff": ["combination"], "combination": ["playoff"]}
    return [game, *others[family]] if game in SACKSONS else [game]


class Practices:
    """Those that were used most lately."""

    def __init__(self) -> None:
        self._kept, self._lock = OrderedDict[str, Practice](), threading.Lock()

    def add(self, practice: Practice) -> Practice:
        with self._lock:
            self._kept[practice.id] = practice
            self._forget()
        return practice

    def find(self, match: str, games: Container[Game]) -> Practice:
        with self._lock:
            self._forget()
            practice = self._kept.get(match)
            if not practice or practice.game not in games:
                raise Refusal(404, "The server no longer has this match. Start a new match.")
            practice.used = time.monotonic()
            self._kept.move_to_end(match)
            return practice

    def _forget(self) -> None:
        while self._kept:
            oldest = next(iter(self._kept.values()))
            if len(self._kept) <= MOST_MATCHES and time.monotonic() - oldest.used < LONGEST_IDLE:
                break
            del self._kept[oldest.id]
