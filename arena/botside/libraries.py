"""The heavy libraries that a fork server may import once, for all the bots that use them.

The list is fixed, since the import is not confined. A bot's first process imports its libraries
for itself, which shows exactly which it uses.
"""

import os
import sys
from importlib import import_module

# The heaviest first. Each of the others brings NumPy.
LIBRARIES = ("torch", "sklearn", "numba", "pandas", "onnxruntime", "numpy")
_imported: list[str] = []


def import_for_bots(library: str, *, is_confined: bool) -> None:
    if is_confined:  # as it would find for itself, in a process that cannot start another
        os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    _imported.extend((library, "numpy.random"))
    for name in _imported:
        import_module(name)
    if tempfile := sys.modules.get("tempfile"):
        vars(tempfile)["tempdir"] = None  # each bot has its own
    if torch := sys.modules.get("torch"):  # or every bot would have the same dice
        os.register_at_fork(after_in_child=torch.default_generator.seed)


def in_use(home: str) -> list[str]:
    """Those that the bot has imported for itself. None, if they would hide a module of its own."""
    found = [name for name in LIBRARIES if name in sys.modules]
    if not found or _imported:
        return []
    for name in (*LIBRARIES, *sys.stdlib_module_names):
        if str(getattr(sys.modules.get(name), "__file__", "")).startswith(home + os.sep):
            return []
    return found
