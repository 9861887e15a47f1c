"""What the core is built from. `setup.py` reads this too, so it imports nothing of Arena's."""

import os
import zlib

ABOVE_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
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
