"""A contest's game may be a file. That is code, so it never comes from an entrant."""

import contextlib
import os
import pickle
import subprocess
import sys
from pathlib import Path

from arena.entries.packages import game_digests
from arena.errors import ArenaError
from arena.games.position import FileGame
from arena.games.registry import (
    base_name,
    game_files,
    is_file,
    load_game,
    named_game,
    read_game_file,
)

COPIES = "game-files"
_ENTRANTS = ("entries", "uploads", "results", "bots", ".server")  # where strangers' files land
_TRIAL = (
    "import sys; sys.path[:] = sys.argv[2:]; from arena.contest.game_file import trial; trial()"
)
_LONGEST_TRIAL = 30  # seconds


def check_place(path: Path, settings_file: str) -> None:
    """Below any folder with settings, so that an entry's own `arena.toml` brings no game."""
    for folder in (*Path(os.path.abspath(path)).parents, *Path(os.path.realpath(path)).parents):
        if folder.name.casefold() in _ENTRANTS and os.path.exists(folder.parent / settings_file):
            raise ArenaError(
                f"A game's file is never run from {folder.name}/, which holds what others have "
                f"handed in. If it is your own, move it to {folder.parent}."
            )


def try_edit(game: str, folder: Path) -> None:
    """Apart from the process that is to take it in, which a game that never returns would hang."""
    path = str(folder / os.path.expanduser(base_name(game)))
    if read_game_file(path) in game_files([os.path.basename(path)]).values():
        return
    command = [sys.executable, "-P", "-c", _TRIAL, path + game.removeprefix(base_name(game))]
    try:
        answer = subprocess.run(
            [*command, *filter(None, sys.path)],
            input=b"",
            stdout=subprocess.PIPE,
            timeout=_LONGEST_TRIAL,
            check=True,
        ).stdout
    except subprocess.SubprocessError:
        raise ArenaError(f"The check of {path} did not finish.").advising(
            "Try: arena check-game"
        ) from None
    if answer:
        raise pickle.loads(answer)


def trial() -> None:
    from arena.games.position import endless_calls_interrupted
    from arena.referee.game_check import check_for_a_site

    try:
        with contextlib.redirect_stdout(sys.stderr), endless_calls_interrupted():
            check_for_a_site(named_game(sys.argv[1]))
    except ArenaError as error:
        pickle.dump(error, sys.stdout.buffer)


def offered_files(name: str) -> dict[str, str]:
    """The source that is in force, by its file's name, if the game is in one file."""
    if not isinstance(game := load_game(name), FileGame) or not game.source:
        return {}
    module = game.module.__name__.rpartition(".")[2]
    return {base_name(name) if is_file(name) else f"{module}.py": game.source}


def given_sources(folder: Path, game: str) -> set[str]:
    """Everyone has been given the game's file, in any of its versions."""
    earlier = (path.read_text("utf-8", "replace") for path in folder.glob(f"{COPIES}/*/*"))
    return {*offered_files(game).values(), *earlier}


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
