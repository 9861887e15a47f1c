"""Keeps each finished build, so that it is made once. No build can write here, or read here."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_dir

from arena.botside.fork_server import remove_folder
from arena.errors import ArenaError
from arena.system import locked

VARIABLE = "ARENA_CACHE"
_KEPT_SECONDS = 30 * 86_400  # since its last use


def cache_folder() -> Path:
    return Path(os.environ.get(VARIABLE) or user_cache_dir("arena", False), "builds").resolve()


def built(digest: str, key: str, build: Callable[[Path], Path]) -> Path:
    """The folder for one way, `key`, of building the entry with this digest.

    `build` works in an empty folder, and names the part to keep.
    """
    place = cache_folder() / f"{digest}-{key}"
    with contextlib.suppress(OSError):
        os.utime(place)
        return place
    try:
        place.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        (lock := place.with_suffix(".lock")).touch()
    except OSError as error:
        raise ArenaError(
            f"Cannot keep builds in {place.parent}: {error.strerror}. "
            f"Set {VARIABLE} to a folder that you can write to."
        ) from None
    with locked(lock.parent, lock.name, wait=True):  # another referee may be making it
        if not place.exists():
            _remove_old(place.parent)
            work = tempfile.mkdtemp(prefix=f"{digest}-building-", dir=place.parent)
            try:
                build(Path(work)).rename(place)
                os.utime(place)
            finally:
                remove_folder(work)
    return place


def forget(digest: str) -> None:
    """Deletes every build of the entry with this digest, finished or not, and their locks."""
    for path in cache_folder().glob(f"{digest}-*"):
        remove_folder(str(path)) if path.is_dir() else path.unlink(missing_ok=True)


def _remove_old(folder: Path) -> None:
    for path in folder.iterdir():
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
