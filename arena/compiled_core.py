"""The compiled core: quicker forms of a few modules, which behave exactly as their Python does.

`setup.py` builds it where there is a compiler, from the lists here.
"""

import os
import sys
import zlib

TYPE_CHECKING = False  # importing it from typing costs milliseconds
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

ABOVE_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# Written a second time, in a .pyx file, and the reference that each must equal.
REWRITTEN = {
    "arena.games.combination.twin": "arena.games.combination.state",
    "arena.games.playoff.twin": "arena.games.playoff.state",
}
# Compiled from their Python as it stands, with the C types in the .pxd file beside each.
AS_THEY_STAND = (
    "arena.botside.serve",
    "arena.games.combination.endgame",
    "arena.games.combination.endgame_table",
    "arena.referee.live_bots",
    "arena.referee.program_player",
    "arena.referee.python_player",
    "arena.referee.match",
    "arena.referee.referee",
    "arena.sandbox.clock",
    "arena.sandbox.process",
)
VARIABLE = "ARENA_PURE"


def file_of(module: str, suffix: str) -> str:
    return os.path.join(*module.split(".")) + suffix


def checksum() -> int:
    files = [file_of(module, ".pyx") for module in REWRITTEN]
    files += [file_of(module, ".py") for module in REWRITTEN.values()]
    files += [file_of(module, suffix) for module in AS_THEY_STAND for suffix in (".py", ".pxd")]
    total = 0
    for name in files:
        with open(os.path.join(ABOVE_PACKAGE, name), "rb", buffering=0) as file:
            total = zlib.crc32(file.read(), total)
    return total


def why_not() -> str:
    """Empty if it can be used."""
    if os.environ.get(VARIABLE, "") not in ("", "0"):
        return f"{VARIABLE} is set"
    try:
        from arena.games.stamp import CHECKSUM  # type: ignore[import-not-found]
    except ImportError:
        return "the core was not built. Install a C compiler, and then install Arena again"
    # In an editable install, an edit to the source must never be hidden by an older build.
    return "" if checksum() == CHECKSUM else "the core is out of date. Install Arena again"


class _SourceFinder:
    """Python would take a compiled module before the source that lies beside it."""

    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> "ModuleSpec | None":
        if name not in AS_THEY_STAND:
            return None
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, os.path.join(ABOVE_PACKAGE, file_of(name, ".py")))


def choose() -> bool:
    """Whether to use it. `import arena` asks once."""
    if why_not():
        sys.meta_path.insert(0, _SourceFinder)
        return False
    return True
