"""Takes the fork server through a bot's first steps, on a sample of Arena's own.

The first few times that Python does anything, it fills caches and adapts its code. A forked
process would pay for each page of memory that this changes, which is most of a start.
"""

import contextlib
import os
import signal
import sys
from random import Random

from arena.botside import confine, dice, libraries, loader, orders, private_copy, wire
from arena.games.interface import find_move
from arena.games.registry import load_game

_TIMES, _MOVES = 10, 20
_SAMPLE = "import random\n\ndef play(state):\n    return random.choice(state.legal_moves)\n"


def warm_up(games: list[str], scratch: str) -> None:
    sample, main = orders.Layout(scratch, "sample.py"), sys.modules["__main__"]
    with open(sample.main_file, "w") as file:
        file.write(_SAMPLE)
    private_copy.settle(sample)
    for number in range(_TIMES):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        place = orders.read_confinement(orders.as_line(orders.Confinement(scratch, sample, 0)))
        confine.warm_up()
        bot = loader.load(private_copy.move_in(place), "")
        wire.note(libraries=libraries.in_use(scratch))
        dice.seed_all(wire.read_heading(wire.heading("", "", number).encode())[2])
        for game in map(load_game, games):
            with contextlib.suppress(Exception):  # a game's faults are the referee's to report
                state = game.start(game.random_deal(Random(number)))
                for _ in range(_MOVES):
                    state = state.apply(find_move(state.legal_moves, str(bot.play(state))))
    os.chdir(scratch)
    os.rmdir(private_copy.working_folder(sample))
    os.unlink(sample.main_file)
    sys.modules["__main__"] = main
    del sys.modules["bot"]
