"""Tries a game in one file, for whatever would give a wrong result or leak a secret.

It plays single hands, from a fixed seed. A breach is a GameError, with the moves that lead there.
"""

import dataclasses
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random
from time import thread_time
from typing import Any, cast

from arena.botside.wire import LONGEST_MOVE
from arena.errors import ArenaError, GameError
from arena.games import registry
from arena.games.display import display_of
from arena.games.interface import CHANCE, Game, is_in_one_file, traits_of
from arena.games.position import (
    LONGEST_HAND,
    FileGame,
    Turn,
    endless_calls_interrupted,
    interrupt_endless_calls,
)
from arena.games.views import packed_view, turn_lines, view_of
from arena.text import one_line

HANDS, _HANDS_FOR_A_SITE = 200, 40
_SECONDS, _QUICK_SECONDS = 2.0, 0.04  # of CPU time, for each of the two kinds of play
_OWN_KEYS = "player", "legal_moves", "is_over", "scores"
_SETTINGS = {"RANKBY": "RANK_BY", "HASCHANCE": "HAS_CHANCE"}
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_HIDING = re.compile(r"hidden|secret|face.down|\b(hands|cards|deck|cups)\b", re.IGNORECASE)
_Shown = tuple[list[str], list[str]]  # a hand's moves, and what each position showed
_USE_CHANCE = (
    "A game has no luck of its own, so in place of random, make player arena.CHANCE and list what "
    "can happen in legal_moves"
)


def check_quickly(game: Game) -> None:
    """For the start of a run. It leaves out boards, and passes any game but a user's own."""
    if _is_a_users(game):
        _Trial(cast(FileGame, game), 0, is_quick=True).run(hands=10)


def check_for_a_site(game: Game) -> None:
    """With its boards too, if it has secrets, since a site shows them to a person at play."""
    if _is_a_users(game) and traits_of(game).secrets:
        check_fully(cast(FileGame, game), hands=_HANDS_FOR_A_SITE)
    else:
        check_quickly(game)


def _is_a_users(game: Game) -> bool:
    return is_in_one_file(game) and not vars(game)["module"].__name__.startswith("arena.")


def check_fully(game: FileGame, hands: int = HANDS, seed: int = 0) -> list[str]:
    """Returns warnings."""
    trial = _Trial(game, seed, is_quick=False)
    trial.run(hands)
    return list(trial.warnings())


class _Trial:
    def __init__(self, game: FileGame, seed: int, *, is_quick: bool) -> None:
        self.game, self.traits, self.rng = game, traits_of(game), Random(seed)
        self.is_quick, self.seconds = is_quick, _QUICK_SECONDS if is_quick else _SECONDS
        self.moves: list[str] = []  # of the hand in play
        self.hands: list[_Shown] = []
        self.by_view: dict[tuple[object, ...], tuple[str, list[str]]] = {}
        self.met_chance = self.draws_hidden = False
        self.endings: set[tuple[Any, ...]] = set()

    def run(self, hands: int) -> None:
        with endless_calls_interrupted():
            try:
                for kind in self._random_hand, self._stubborn_hand:
                    self.deadline = thread_time() + self.seconds
                    for number in range(hands):
                        if number and thread_time() > self.deadline:
                            break
                        kind(number)
                # A set of two comes out the same way in every other process.
                processes = min(8, 1 + hands // 25)
                for number in range(processes):
                    self._compare_with_new_process(number, self.hands[number::processes])
            except GameError as error:
                where = f"after the moves {_listed(self.moves)}" if self.moves else "at the start"
                raise GameError(f"{error} This was {where}.", error.traceback) from None

    def warnings(self) -> Iterator[str]:
        names = " ".join(map(str, _attributes(self.game.first_position())))
        hints = self.traits.chance and _HIDING.search(f"{names} {self.game.__doc__}")
        if not self.traits.secrets and (self.draws_hidden or hints):
            yield (
                "It looks as if it hides something, but it has no view, so every bot is given the "
                "whole position. To keep a secret, add view(player)."
            )
        if self.traits.chance and not self.met_chance:
            yield (
                "It counts as a game with chance, since its file has the word CHANCE, but chance "
                "never moved. If it never does, set HAS_CHANCE = False."
            )
        for name in vars(self.game.module):
            if (meant := _SETTINGS.get(name.replace("_", "").upper(), name)) != name:
                yield f"It sets {name}, which Arena does not read. Did you mean {meant}?"
        if self.endings and all(len(set(scores)) == 1 for scores in self.endings):
            yield "Every hand ended with all seats level. See that scores tells them apart."

    def _require(self, condition: object, problem: str) -> None:
        if not condition:
            raise self.game.fault(problem)

    def _start(self) -> Turn:
        self.moves = []
        self._check_shape(self.game.first_position(), "start")
        turn = self.game.lone_hand()
        self._require(turn.legal_moves, "the first position has no legal move")
        return turn

    def _after(self, turn: Turn, move: Any) -> Turn:
        """With no history, which would make a long hand slow."""
        position = self.game.asking(lambda: turn.position.apply(move))
        self._check_shape(position, "apply")
        return Turn(turn._hand, position)

    def _check_shape(self, position: Any, maker: str) -> None:
        self._require(position is not None, f"{maker} must return a position, and returned None")
        legal = self.game.asking(lambda: position.legal_moves)
        if not isinstance(legal, tuple | list | range):
            way_out = "Put @property above it" if callable(legal) else "Use tuple(sorted(...))"
            raise self.game.fault(
                f"legal_moves must be a tuple, not a {type(legal).__name__}. {way_out}"
            )
        self._require(
            self.game.asking(lambda: getattr(position, "is_over", None) == (not legal)),
            "is_over must be true just when legal_moves is empty. Subclass arena.Position, and "
            "leave is_over to it",
        )
        self._require(
            hasattr(position, "view") == self.traits.secrets,
            "either every position has a view, or none has",
        )

    def _drawn(self, turn: Turn) -> Any:
        chances = turn.chances() if turn.player == CHANCE else None
        return self.rng.choices(turn.legal_moves, chances)[0]

    def _require_an_end(self, play: str) -> None:
        if len(self.moves) >= LONGEST_HAND:
            raise self.game.fault(
                f"a hand ran past {LONGEST_HAND:,} moves, with {play}. It must end whatever the "
                "players do, so count the turns in the position, and stop at a limit"
            )

    def _stubborn_hand(self, number: int) -> None:
        """Always the first move, or the last, or whichever a seat has taken a liking to."""
        turn, likings = self._start(), dict[object, float]()

        def liking(move: object) -> float:
            return likings.setdefault((number % 2 and turn.player, str(move)), self.rng.random())

        while legal := turn.legal_moves:
            self._require_an_end("players who keep to their favourite moves")
            if turn.player == CHANCE:
                move = self._drawn(turn)
            else:
                move = legal[-number] if number < 2 else max(legal, key=liking)
            self.moves.append(str(move))
            turn = self._after(turn, move)
            if self.is_quick and thread_time() > self.deadline + self.seconds:
                return
        self.endings.add(turn.scores_by_seat)

    def _random_hand(self, number: int) -> None:
        """Most repeat the last but for one move, so that positions with equal views are met."""
        script = dict(enumerate(self.moves if number % 4 and self.traits.secrets else ()))
        if script:  # an early one, as often as not, since that is when cards are dealt
            del script[int(len(script) * self.rng.random() ** 2)]
        turn, shown = self._start(), list[str]()
        whole = self._whole(turn)
        self.hands.append((self.moves, shown))
        while True:
            shown.append(_shown(turn))
            self._check_position(turn)
            self._require(
                self._whole(turn) == whole,
                "a position changed, or gave another answer, when it was only looked at. Its "
                "legal_moves, scores, view and board must change nothing, and use no random",
            )
            self._require(
                self.moves or whole == self._whole(self.game.lone_hand()),
                f"start gave two different positions. {_USE_CHANCE}",
            )
            if turn.is_over or thread_time() > self.deadline + (0.02 if self.is_quick else 20):
                return
            self._require_an_end("random play")
            scripted = script.get(len(self.moves))
            fitting = [move for move in turn.legal_moves if str(move) == scripted]
            if not fitting or (turn.player == CHANCE and 0 in (turn.chances() or ())):
                fitting = [self._drawn(turn)]
            self.moves.append(str(move := fitting[0]))
            after = self._after(turn, move)
            self._require(
                self._whole(turn) == whole,
                "apply changed the position that it was called on. It must make a new one, so copy "
                "any list, set or dict before you change it, or use tuples",
            )
            whole = self._whole(after)
            self._require(
                self._whole(self._after(turn, move)) == whole,
                f"one move, applied twice to one position, gave two results. {_USE_CHANCE}",
            )
            turn = after

    def _whole(self, turn: Turn) -> object:
        position = turn.position
        fresh = Turn(turn._hand, position)
        return _shown(fresh), self.game.asking(lambda: _contents(position))

    def _check_position(self, turn: Turn) -> None:
        texts = self.game.asking(lambda: [str(move) for move in turn.legal_moves])
        for text in texts:
            self._require(
                not _ADDRESS.search(text),
                "a move has no text of its own. Give its class a __str__, or use numbers or text",
            )
            if not (0 < len(text.encode(errors="replace")) <= LONGEST_MOVE) or (
                not text.isprintable() or text != text.strip()
            ):
                raise self.game.fault(
                    f"the move {one_line(repr(text), 60)} must be one line of 1 to {LONGEST_MOVE} "
                    "bytes, with no tab, and no space at either end"
                )
        if len(set(texts)) < len(texts):
            raise self.game.fault(
                f"two legal moves have the text '{max(texts, key=texts.count)}'. List each once. "
                "To make one draw likelier than another, use chances"
            )
        self.met_chance |= turn.player == CHANCE
        if turn.legal_moves and turn.player != CHANCE:
            turn_lines(turn)
            if self.traits.secrets:
                mover = turn.seat_of(turn.player)
                self._compare_by_view(
                    ("legal", mover, repr(view_of(turn, mover))),
                    packed_view(turn),
                    f"seat {mover} has the same view but different legal moves, which tell "
                    "it more. Add to the view whatever decides them, or make them the same",
                )
        if not self.is_quick:
            boards = [self._board(turn, each) for each in (None, *range(self.traits.seats))]
            self.draws_hidden |= len({board.count("hidden=True") for board in boards}) > 1

    def _board(self, turn: Turn, player: int | None) -> str:
        board = repr(display_of(self.game).board(turn, player))
        # Nobody at play is shown a board while chance is to move.
        if (
            self.traits.secrets
            and player is not None
            and not (turn.is_over or turn.player == CHANCE)
        ):
            view = repr(view_of(turn, seat := turn.seat_of(player)))
            self._compare_by_view(
                ("board", seat, view, turn.player, len(self.moves)),
                board,
                f"seat {seat} has the same view but a different board, so board({seat}) gives away "
                "a secret. Draw only what the view holds, and use hidden=True for the rest",
            )
        return board

    def _compare_by_view(self, key: tuple[object, ...], told: str, problem: str) -> None:
        earlier, moves = self.by_view.setdefault(key, (told, self.moves[:]))
        if earlier != told:
            raise self.game.fault(f"{problem}. Compare the position after {_listed(moves)}")

    def _compare_with_new_process(self, number: int, hands: list[_Shown]) -> None:
        """The referee and each bot have their own copy of the game, and all must agree."""
        name, hands = self.game.name, hands or self.hands
        files, targets = registry.game_files([name]), registry.game_targets()
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps([targets, files, name, hands]).encode(),
            env=os.environ | {"PYTHONHASHSEED": str(number + 1)},
            capture_output=True,
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ArenaError(f"A new Python could not try the game {name}: {one_line(cause)}")
        self.moves, failure = json.loads(done.stdout.splitlines()[-1])
        if failure:
            raise GameError(
                f"{failure[0]} That was in a new process, in another folder. A game's file must "
                "stand alone, since Arena sends no other with it.",
                failure[1],
            )
        self._require(
            self.moves is None,
            "its moves, scores or views differ from one process to another. A set of text has "
            f"another order in each, so sort it, and avoid hash(). {_USE_CHANCE}",
        )


def _listed(moves: Sequence[str]) -> str:
    if len(moves) > 80:
        return f'"{_words(moves[:20])} ... {_words(moves[-20:])}" ({len(moves):,} in all)'
    return f'"{_words(moves)}"'


def _words(moves: Sequence[str]) -> str:
    return " ".join(one_line(move, LONGEST_MOVE) for move in moves)


def _shown(turn: Turn) -> str:
    """All that a referee asks of a position. It needs no view while chance is to move."""
    game, views = turn.game, []
    if traits_of(game).secrets and turn.player != CHANCE:
        views = [view_of(turn, seat) for seat in range(traits_of(game).seats)]
    for key in (key for view in views for key in view):
        if key in _OWN_KEYS:
            raise game.fault(f"a view has the key '{key}', which Arena sets itself. Rename it")
        if not key.isidentifier():
            raise game.fault(
                f"the key '{one_line(key, 40)}' of a view cannot be an attribute of a bot's state. "
                "Use letters, digits and underscores"
            )
    texts = game.asking(lambda: [_ADDRESS.sub("", str(move)) for move in turn.legal_moves])
    chances = turn.chances() if turn.player == CHANCE else None
    return repr((turn.player, texts, turn.scores_by_seat, chances, _contents(views, 50)))


def _attributes(value: Any) -> dict[str, Any]:
    """Without those that may be caches."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.compare]
    else:
        names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
        names = [name for name in names if name[0] != "_"]
    return {
        name: getattr(value, name, None)
        for name in names
        if not isinstance(getattr(type(value), name, None), cached_property)
    }


def _contents(value: Any, depth: int = 6) -> object:
    """A copy that can be compared, whatever the value's classes say of equality."""
    if value is None or isinstance(value, str | int):
        return value
    if not depth or callable(value):
        return None
    if isinstance(value, list | tuple):
        return [_contents(item, depth - 1) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(repr(_contents(item, depth - 1)) for item in value)
    if isinstance(value, dict):
        return sorted(repr(_contents(item, depth)) for item in value.items())
    if isinstance(value, Random):
        return hash(value.getstate()[1])
    if attributes := _attributes(value):
        return {name: _contents(item, depth - 1) for name, item in attributes.items()}
    return _ADDRESS.sub("", repr(value))


def _first_difference() -> tuple[list[str] | None, tuple[str, str] | None]:
    """In the new process: the moves that lead to it, if any, and the game's failure there."""
    targets, files, name, hands = json.load(sys.stdin)
    registry.adopt(targets, files)
    os.chdir(sys.prefix)  # away from the files that a bot cannot read
    interrupt_endless_calls()
    played: list[str] = []
    try:
        game = cast(FileGame, registry.load_game(name))
        for moves, shown in hands:
            turn, played = game.lone_hand(), []
            for expected, move in zip(shown, [*moves, None], strict=False):
                if _shown(turn) != expected:
                    return played, None
                if move is not None:
                    played.append(move)
                    turn = turn.apply(move)
    except GameError as error:
        return played, (str(error), error.traceback)
    return None, None


if __name__ == "__main__":
    print("\n" + json.dumps(_first_difference()))  # on a line of its own, whatever the game prints
