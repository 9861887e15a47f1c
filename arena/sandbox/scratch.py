"""How full a bot's scratch folder is."""

import os
from math import inf

from arena.botside.confine import SCRATCH_LIMIT

MOST_SCRATCH_FILES = 4000


def share_used(folder: str, hidden_bytes: int) -> float:
    """Of its space or its files: infinite if too many, or where we cannot look."""
    size = hidden_bytes
    files, waiting = 0, [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                for item in listing:
                    files += 1
                    size += item.stat(follow_symlinks=False).st_size
                    if item.is_dir(follow_symlinks=False):
                        waiting.append(item.path)
                    if files > MOST_SCRATCH_FILES or size > SCRATCH_LIMIT:
                        return inf
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed while we looked
        except OSError:
            return inf
    return max(size / SCRATCH_LIMIT, files / MOST_SCRATCH_FILES)
