"""Games in one file: the CPU time of a move, beside a peer's, and with secrets and without."""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import getsource
from pathlib import Path

from arena.games.shipped import connect_four
from benchmarks import peers
from benchmarks.bench import Figure, at_least, at_most, moves_in, timed_run, write_bot
from benchmarks.speed import medians, rates_of

_OPEN = "Arena, `connect-four`"
_SECRET = "Arena, the same with a `view`"
_KAGGLE = "kaggle-environments, `connectx`"
_VIEW = '\n\nConnectFour.view = lambda self, player: {"cells": self.cells}\nOPENING = 2\n'


def moves(kaggle: Path, turns: int) -> Iterator[Figure]:
    """Each of Arena's figures is of a whole `arena run`, with confined bots that play at random."""
    bots = write_bot("a"), write_bot("b")
    Path("veiled.py").write_text(getsource(connect_four) + _VIEW)

    def ours(game: str, rounds: int) -> float:
        options = "--game", game, "--rounds", rounds, "--sandbox", "require"
        cost, folder = timed_run(*bots, *options)
        return moves_in(folder) / cost.cpu_seconds

    contenders: dict[str, Callable[[], float]] = {
        _OPEN: partial(ours, "connect-four", 4000),
        _SECRET: partial(ours, "veiled.py", 4000),
        "Arena, `prisoners-dilemma`": partial(ours, "prisoners-dilemma", 100),
        _KAGGLE: partial(peers.kaggle, kaggle),
    }
    rates = medians(contenders, turns)
    yield from rates_of(contenders, rates)
    if _KAGGLE in rates:
        yield at_least("Connect Four, against `connectx`", rates[_OPEN] / rates[_KAGGLE], 20)
    yield at_most("a move with secrets, against an open one", rates[_OPEN] / rates[_SECRET], 2)
