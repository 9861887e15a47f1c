"""Seeds `random`, and NumPy's global generator from the moment that a bot imports it."""

import random
import sys
from types import ModuleType

from arena.botside.stand_ins import after_import

_NUMPY = "numpy.random"
_seed_random = random.seed
_current = 0


def seed_all(seed: int) -> None:
    global _current
    _current = seed
    _seed_random(seed)
    if _NUMPY in sys.modules:
        _seed_numpy(sys.modules[_NUMPY])


def watch_for_numpy() -> None:
    after_import(_NUMPY, _seed_numpy)


def _seed_numpy(module: ModuleType) -> None:
    module.seed(_current % 2**32)
