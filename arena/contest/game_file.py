"""A contest's game may be a file. That is code, so it never comes from an entrant."""

import contextlib
import os
from pathlib import Path

from arena.entries.packages import game_digests
from arena.errors import ArenaError
from arena.games.position import FileGame
from arena.games.registry import base_name, game_files, is_file, load_game

COPIES = "game-files"
_ENTRANTS = ("entries", "uploads", "results", "bots", ".server")  # where strangers' files land


def check_place(path: Path, settings_file: str) -> None:
    """Below any folder with settings, so that an entry's own `arena.toml` brings no game."""
    for folder in (*Path(os.path.abspath(path)).parents, *Path(os.path.realpath(path)).parents):
        if folder.name.casefold() in _ENTRANTS and os.path.exists(folder.parent / settings_file):
            raise ArenaError(
                f"A game's file is never run from {folder.name}/, which holds what others have "
                f"handed in. If it is your own, move it to {folder.parent}."
            )


def offered_files(name: str) -> dict[str, str]:
    """The source that is in force, by its file's name, if the game is in one file."""
    if not isinstance(game := load_game(name), FileGame):
        return {}
    module = game.module.__name__.rpartition(".")[2]
    return {base_name(name) if is_file(name) else f"{module}.py": game.source}


def copy_of(game: str, digest: str) -> Path:
    """From the contest's folder."""
    return Path(COPIES, digest[:12], base_name(game))


def keep_copy(folder: Path, game: str) -> None:
    """Of each version, for backups, and for an organiser who has to go back to one."""
    for source in game_files([game]).values():
        copy, data = folder / copy_of(game, game_digests([game])[game]), source.encode()
        with contextlib.suppress(OSError):  # the folder may be read-only
            if not (copy.exists() and copy.read_bytes() == data):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(data)
