"""Where bots are looked for and runs are kept, when the user names no place."""

from pathlib import Path
from typing import NamedTuple


class Workspace(NamedTuple):
    bots: Path
    results: Path


# The command line's and the library's. Everything beneath them is handed its workspace.
WORKING_FOLDER = Workspace(Path("bots"), Path("results"))
