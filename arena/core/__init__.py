"""The compiled core: quicker forms of a few modules, which behave exactly as their Python does.

`setup.py` builds it where there is a compiler.
"""

import os
import sys

from arena.core.sources import ABOVE_PACKAGE, AS_THEY_STAND, checksum, file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

VARIABLE = "ARENA_PURE"


def _why_not() -> str:
    if os.environ.get(VARIABLE, "") not in ("", "0"):
        return f"{VARIABLE} is set"
    try:
        from arena.stamp import CHECKSUM  # type: ignore[import-not-found]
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


WHY_NOT = _why_not()
ENABLED = not WHY_NOT
if not ENABLED:
    sys.meta_path.insert(0, _SourceFinder)
