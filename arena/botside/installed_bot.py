"""`arena.load_bot`: an installed bot as a function, for sparring or training in one's own code."""

from collections.abc import Callable
from typing import Any

from arena.botside import loader
from arena.botside.orders import Layout
from arena.errors import UsageError, suggest
from arena.installed import BOTS, entry_points


def load_bot(name: str) -> Callable[[Any], Any]:
    """A house or installed bot's `play`. It runs in your process, with no clock and no sandbox."""
    return installed_bot(name).play


def installed_bot(name: str) -> loader.BotCode:
    targets = {point.name: point.target for point in entry_points(BOTS)}
    if name not in targets:
        hint = suggest(name, targets) or " For a file of your own, import its play."
        raise UsageError(f"There is no installed bot named '{name}'.{hint}")
    return loader.load(Layout(), targets[name])
