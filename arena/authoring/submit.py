"""Copies a checked bot into ./bots."""

import os
import tempfile
from pathlib import Path

from arena.authoring.check import Verdict
from arena.authoring.slips import fix_for
from arena.errors import ArenaError
from arena.players.copies import copy_files
from arena.players.discovery import DEFAULT_FOLDER, Candidate, name_of


def _destination(bot: Candidate) -> Path:
    # A leading "." or "_" would keep it out of every run.
    name = bot.name.replace("/", "-").lstrip("._") or "bot"
    return DEFAULT_FOLDER / (name if bot.with_siblings else f"{name}.py")


def enter_checked(verdict: Verdict, *, replace: bool, force: bool) -> Path:
    """Returns where it went. Raises ArenaError, worded to follow the bot's name, if it cannot."""
    bot = verdict.bot
    if verdict.faults and not force:
        fault = verdict.faults[0]
        raise ArenaError(f"{fault.reason}: {fault.detail.rstrip('.')}. {fix_for(fault)}".strip())
    if bot.main is None:
        raise ArenaError("it is installed, so it plays without being submitted")
    target = _destination(bot)
    DEFAULT_FOLDER.mkdir(exist_ok=True)
    name = (target.name if bot.with_siblings else target.stem).casefold()
    taken = [
        path
        for path in DEFAULT_FOLDER.iterdir()
        if name_of(path).casefold() == name
        and (path.is_dir() or path.suffix.lower() in (".py", ".zip"))
    ]
    if taken and not replace:
        raise ArenaError(f"{taken[0]} exists; add --replace, or rename this one with NAME=PATH")
    # The copy is whole before the old entry is touched.
    with tempfile.TemporaryDirectory(prefix=".submit-", dir=DEFAULT_FOLDER) as staging:
        copy = Path(staging, "new")
        copy_files(bot, copy)
        for number, old in enumerate(taken):
            os.rename(old, Path(staging, f"old-{number}"))
        os.rename(copy if bot.with_siblings else copy / bot.main.name, target)
    return target
