"""What an author has, in the entry and around it, which tells one slip from another."""

import contextlib
import re
from pathlib import Path

from arena.entries.candidate import Candidate
from arena.entries.files import SOURCES, BadEntry, entry_files, start_of


class Belongings:
    def __init__(self, bot: Candidate) -> None:
        self._entered = bot.home or bot.main  # None for an installed bot
        self.is_lone = bool(bot.main and not bot.home)
        self.main = bot.main.name if bot.main else "bot.py"
        self._files: list[Path] = []
        with contextlib.suppress(BadEntry, OSError):
            self._files = entry_files(self._entered) if self._entered else []
        # From the entry's root.
        self.names = [file.relative_to(bot.home or file.parent).as_posix() for file in self._files]

    def left_behind(self, *names: str) -> str:
        """The first of these that lies beside what was entered, in any case of letters."""
        if self._entered:
            wanted = {name.casefold() for name in names}
            with contextlib.suppress(OSError):
                for path in sorted(self._entered.absolute().parent.iterdir()):
                    if path.name.casefold() in wanted and path.name != self._entered.name:
                        return path.name
        return ""

    def imports(self, module: str) -> bool:
        statement = re.compile(rf"\b(?:import|from) {module}\b")
        with contextlib.suppress(OSError):
            sources = (file for file in self._files if file.suffix.lower() in SOURCES)
            return any(statement.search(start_of(file)) for file in sources)
        return False
