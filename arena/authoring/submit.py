"""Copies a checked bot into ./bots."""

import os
import re
import tempfile
from pathlib import Path

from arena.authoring.check import Verdict
from arena.authoring.error_hints import fix_for
from arena.entries.discovery import Candidate, name_of
from arena.entries.files import entry_files
from arena.entries.recognition import MAIN
from arena.entries.snapshot import copy_files
from arena.errors import ArenaError
from arena.text import readable_name, to_system


def _destination(bot: Candidate, folder: Path) -> Path:
    # A leading "." or "_" would keep it out of every run.
    name = re.sub(r"/|\.(?=py$|zip$)", "-", bot.name).lstrip("._") or "bot"
    return folder / to_system(name if bot.with_siblings else f"{name}.py")


def first_fault(verdict: Verdict) -> str:
    """In one line, with its fix."""
    fault = verdict.faults[0]
    sentence = fault.detail if fault.detail.endswith(".") else f"{fault.detail}."
    return f"{fault.reason}: {sentence} {fix_for(fault)}".strip()


def enter_checked(verdict: Verdict, folder: Path, *, replace: bool, force: bool) -> Path:
    """Returns where it went. Raises ArenaError, worded to follow the bot's name, if it cannot."""
    bot = verdict.bot
    if verdict.faults and not force:
        raise ArenaError(first_fault(verdict))
    if bot.main is None:
        raise ArenaError("it is installed, so it plays without being submitted")
    target = _destination(bot, folder)
    folder.mkdir(exist_ok=True)
    name = readable_name(target.name if bot.with_siblings else target.stem).casefold()
    taken = [
        path
        for path in folder.iterdir()
        if name_of(path).casefold() == name
        and (path.is_dir() or path.suffix.lower() in (".py", ".zip"))
    ]
    # The copy is whole before the old entry is touched.
    with tempfile.TemporaryDirectory(prefix=".submit-", dir=folder) as staging:
        copy = Path(staging, "new")
        copy_files(bot, copy)
        main = copy / bot.main.name
        new = copy if bot.with_siblings else main
        if bot.with_siblings:
            main.rename(copy / MAIN)
        if taken and not replace:
            if _contents(taken[0]) == _contents(new):
                raise ArenaError(
                    f"{taken[0]} exists, and is the same: there is nothing to --replace"
                )
            raise ArenaError(f"{taken[0]} exists; add --replace, or rename this one with NAME=PATH")
        for number, old in enumerate(taken):
            os.rename(old, Path(staging, f"old-{number}"))
        os.rename(new, target)
    return target


def _contents(entry: Path) -> dict[Path, bytes]:
    return {file.relative_to(entry): file.read_bytes() for file in entry_files(entry)}
