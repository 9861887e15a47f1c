"""Moves a second of other harnesses, with bots that answer at once.

Each raises ImportError where its package is not installed.
"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.bench import per_second

_ECHO = "import os\nwhile data := os.read(0, 64):\n    os.write(1, data)"
_KAGGLE = """
import random, sys, time
try:
    import kaggle_environments
except ImportError:
    sys.exit(3)

def any_column(view, rules):
    return random.choice([at for at in range(rules.columns) if view.board[at] == 0])

def any_action(view, rules):
    return {"submission": random.choice(view.get("legalActions") or [-1])}

if game := sys.argv[1]:
    from kaggle_environments.envs.open_spiel_env.open_spiel_env import _build_env

    if f"open_spiel_{game}" not in kaggle_environments.environments:
        kaggle_environments.register(f"open_spiel_{game}", _build_env(game))

def one_game():
    # A table for OpenSpiel serves once, and making one is not counted.
    kind = (f"open_spiel_{game}", {"includeLegalActions": True}) if game else ("connectx",)
    table = kaggle_environments.make(*kind)
    began = time.process_time()
    steps = table.run([any_action if game else any_column] * 2)
    assert not game or table.os_state.is_terminal()
    return len(table.os_state.history()) if game else len(steps) - 1, time.process_time() - began

one_game()
moves = seconds = 0
while seconds < 2:
    more, taken = one_game()
    moves, seconds = moves + more, seconds + taken
print(moves / seconds)
"""
_CHESS_GAMES, _PLIES_TO_DRAW = 3000, 8


def pipe_round_trips() -> float:
    """The limit for any harness that asks another Python process for one move at a time."""
    command = [sys.executable, "-c", _ECHO]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as echo:
        assert echo.stdin and echo.stdout
        there, back = echo.stdin.fileno(), echo.stdout.fileno()

        def a_thousand() -> int:
            for _ in range(1000):
                os.write(there, b"?")
                os.read(back, 64)
            return 1000

        return per_second(a_thousand)


def fastchess(program: Path, *, in_c: bool = False) -> float:
    source = Path(__file__).with_name("uci_engine.c" if in_c else "uci_engine.py")
    engine = [f"cmd={sys.executable}", f"args={source}"]
    if in_c:
        subprocess.run(["cc", "-O2", "-o", "uci_engine", source], check=True)
        engine = [f"cmd={Path('uci_engine').absolute()}"]
    command = [str(program), "-rounds", str(_CHESS_GAMES // 2), "-repeat", "-concurrency", "1"]
    command += ["-each", "tc=60+1", "-ratinginterval", "0", "-scoreinterval", "0"]
    for name in ("first", "second"):
        command += ["-engine", f"name={name}", *engine]
    began = time.perf_counter()
    log = subprocess.check_output(command, text=True)
    seconds = time.perf_counter() - began
    if log.count("Draw by 3-fold repetition") != _CHESS_GAMES:
        raise RuntimeError(f"fastchess did not draw every game: {log[-500:]}")
    return _CHESS_GAMES * _PLIES_TO_DRAW / seconds


def open_spiel(name: str = "python_tic_tac_toe") -> float:
    """Its own match loop, with its own random bots in its own process."""
    import numpy
    from open_spiel.python.algorithms.evaluate_bots import evaluate_bots
    from open_spiel.python.bots.uniform_random import UniformRandomBot

    game = _open_spiel_game(name)
    bots = [UniformRandomBot(seat, numpy.random) for seat in range(2)]

    def one_game() -> int:
        evaluate_bots(state := game.new_initial_state(), bots, numpy.random)
        return len(state.history())

    return per_second(one_game)


def open_spiel_playouts() -> float:
    """Its C++ Connect Four with no match loop around it, changed in place."""
    game = _open_spiel_game("connect_four")

    def playout() -> int:
        state, moves = game.new_initial_state(), 0
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
            moves += 1
        return moves

    return per_second(playout)


def _open_spiel_game(name: str) -> Any:
    import open_spiel.python.games  # noqa: F401 (importing it registers the Python games)
    import pyspiel

    return pyspiel.load_game(name)


def pettingzoo() -> float:
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    from pettingzoo.classic import tictactoe_v3

    table = tictactoe_v3.env()

    def one_game() -> int:
        table.reset()
        moves = 0
        for _ in table.agent_iter():
            view, _, ended, _, _ = table.last()
            table.step(None if ended else random.choice(view["action_mask"].nonzero()[0]))
            moves += not ended
        return moves

    return per_second(one_game)


def kaggle(python: Path | str = sys.executable, open_spiel_game: str = "") -> float:
    """By CPU time. It needs many packages, so it may be in another environment's `python`."""
    done = subprocess.run([python, "-c", _KAGGLE, open_spiel_game], capture_output=True, text=True)
    if done.returncode == 3:
        raise ImportError("kaggle_environments")
    done.check_returncode()
    return float(done.stdout.split()[-1])  # it first lists the games that it could not load
