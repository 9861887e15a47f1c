"""Finds the file of a stored run's game, which only the user can name.

Nothing is run here. A file is made known to `load_game` once it is seen to be the one that played.
"""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from arena.contest.folder_rules import SETTINGS
from arena.entries.packages import source_digest
from arena.errors import ArenaError, UsageError
from arena.games.registry import adopt, base_name, is_file, read_game_file
from arena.text import one_line


def name_stored_game(
    place: Path, digests: Mapping[str, str], given: str | None, warn: Callable[[str], None]
) -> None:
    """`digests` are by game, as `place` has stored them. An export has none, so they are empty."""
    files = {base_name(name): digest for name, digest in digests.items() if is_file(name)}
    if given and not files:
        games = one_line(", ".join(digests))
        raise UsageError(f"{place} is of {games}, which needs no file. Leave out --game.")
    if not files or not (path := base_name(given) if given else _in_settings(place)):
        return
    path = os.path.expanduser(path)
    try:
        source = read_game_file(path)
        same = [
            name
            for name, digest in files.items()
            if digest == source_digest(source)
            or (not digest and (given or name == Path(path).name))
        ]
        if not same:
            raise ArenaError(
                f"{path} is not the file with which {place} was played, or it has been edited "
                f"since. Name the {one_line(' or '.join(files))} of that time with --game."
            )
    except ArenaError as error:
        if given:
            raise
        warn(str(error))
        return
    adopt({}, dict.fromkeys(same, source))


def _in_settings(place: Path) -> str:
    """Settings and files that came with a run are a stranger's, and not the user's."""
    import tomllib

    with contextlib.suppress(OSError, ValueError, RecursionError):
        stated = tomllib.loads(SETTINGS.read_text("utf-8-sig"))
        [game] = [str(value).strip() for key, value in stated.items() if key.lower() == "game"]
        named = Path(), Path(base_name(game)).expanduser()
        if is_file(game) and not any(
            each.resolve().is_relative_to(place.resolve()) for each in named
        ):
            return base_name(game)
    return ""
