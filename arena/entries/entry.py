"""An entry: one bot, as a run plays it."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from arena.games.registry import base_name


class Entry(NamedTuple):
    name: str
    slug: str  # safe as a file's name, and unique in its run
    digest: str
    path: str = ""  # a submitted bot's main file, relative to the run's folder
    with_siblings: bool = False
    target: str = ""  # an installed bot's `module:attribute`
    installed_as: str = ""
    house: bool = False
    package: str = ""  # what its folder was called, by which its own code may import it
    params: str = ""  # the values that were set for it, as JSON
    without_house_bots: bool = False  # it may not load them

    def main_file(self, root: Path) -> Path:
        """A submitted bot's."""
        return root / self.path

    def home(self, root: Path) -> Path:
        """The folder that holds all of a submitted bot's files. Its main one may lie deeper."""
        return root.joinpath(*Path(self.path).parts[:2])


def enters(declared: list[str] | None, game: str) -> bool:
    """Whether a bot with this GAMES plays the game, whatever its options."""
    if declared is None:
        return True
    base = base_name(game).lower()
    names = game, base, base.removesuffix(".py")
    return game in declared or any(
        fnmatchcase(name, pattern.strip().lower()) for name in names for pattern in declared
    )
