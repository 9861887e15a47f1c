"""Finds where a bot's time goes, for `arena check --profile`."""

import cProfile
import os
from collections.abc import Callable
from typing import Any

from arena.botside.wire import MOST_PROFILED, Profiled


class Profiler:
    def __init__(self, play: Callable[[Any], object]) -> None:
        self._play, self._profile = play, cProfile.Profile()

    def play(self, state: Any) -> object:
        return self._profile.runcall(self._play, state)

    def rows(self) -> list[Profiled]:
        """The functions that have used the most time themselves, over all moves so far."""
        rows = [
            Profiled(_name(each.code), each.callcount, each.inlinetime, each.totaltime)
            for each in self._profile.getstats()
            if "_lsprof" not in str(each.code)
        ]
        return sorted(rows, key=lambda row: -row.own)[:MOST_PROFILED]


def _name(code: Any) -> str:
    if isinstance(code, str):  # one that is not written in Python
        return code.strip("<>").removeprefix("built-in method ").removeprefix("builtins.")
    return f"{code.co_qualname} ({os.path.basename(code.co_filename)}, line {code.co_firstlineno})"
