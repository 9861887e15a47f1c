"""How full a bot's scratch folder is."""

import os
from math import inf

from arena.botside.confine import SCRATCH_LIMIT

MOST_SCRATCH_FILES = 4000


class ScratchMeter:
    """Made before a bot's code runs, so that the copy of its entry does not count."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._given_size, self._given_files = _measure(folder, inf, inf)

    def share_used(self, hidden_bytes: int) -> float:
        """Of its space or its files: more than 1 if too many, or where we cannot look."""
        most_files = MOST_SCRATCH_FILES + self._given_files
        try:
            size, files = _measure(self._folder, SCRATCH_LIMIT + self._given_size, most_files)
        except OSError:
            return inf
        size += hidden_bytes - self._given_size
        return max(size / SCRATCH_LIMIT, (files - self._given_files) / MOST_SCRATCH_FILES)

    def is_past(self, shares: int) -> bool:
        """Whether it holds more than so many times what a bot's may."""
        most = (
            shares * SCRATCH_LIMIT + self._given_size,
            shares * MOST_SCRATCH_FILES + self._given_files,
        )
        try:
            size, files = _measure(self._folder, *most)
        except OSError:
            return True
        return size > most[0] or files > most[1]


def _measure(folder: str, most_size: float, most_files: float) -> tuple[int, int]:
    """Its bytes and its files, counted only until either is too many."""
    size, files, waiting = 0, 0, [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                for item in listing:
                    files += 1
                    size += item.stat(follow_symlinks=False).st_size
                    if item.is_dir(follow_symlinks=False):
                        waiting.append(item.path)
                    if files > most_files or size > most_size:
                        return size, files
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed while we looked
    return size, files
