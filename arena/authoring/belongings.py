"""What an author has, in the entry and around it, which tells one slip from another."""

import contextlib
import re
from functools import cached_property
from pathlib import Path

from arena.entries.candidate import Candidate
from arena.entries.files import BadEntry, entry_files
from arena.text import decode


class Belongings:
    def __init__(self, bot: Candidate | None) -> None:
        self._main, self._home = (bot.main, bot.home) if bot else (None, None)
        self.is_lone = bool(self._main and not self._home)
        self.main = self._main.name if self._main else "bot.py"

    @cached_property
    def names(self) -> list[str]:
        """Of the entry's files, from its root."""
        root = self._home or (self._main.parent if self._main else Path())
        return [file.relative_to(root).as_posix() for file in self._files]

    def left_behind(self, *names: str) -> str:
        """The first of these that lies beside what was entered, in any case of letters."""
        entered = self._home or self._main
        if entered:
            wanted = {name.casefold() for name in names}
            with contextlib.suppress(OSError):
                for path in sorted(entered.absolute().parent.iterdir()):
                    if path.name.casefold() in wanted and path.name != entered.name:
                        return path.name
        return ""

    def imports(self, module: str) -> bool:
        statement = re.compile(rf"\b(?:import|from) {module}\b")
        with contextlib.suppress(OSError):
            sources = (file for file in self._files if file.suffix.lower() in (".py", ".ipynb"))
            return any(
                statement.search(decode(file.read_bytes(), errors="replace")) for file in sources
            )
        return False

    @cached_property
    def _files(self) -> list[Path]:
        with contextlib.suppress(BadEntry, OSError):
            if entered := self._home or self._main:
                return entry_files(entered)
        return []
