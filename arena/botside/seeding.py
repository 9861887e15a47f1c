"""Seeds `random`, and NumPy's global generator from the moment that a bot imports it."""

import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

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
    sys.meta_path.insert(0, _NumpyFinder())


def _seed_numpy(module: ModuleType) -> None:
    module.seed(_current % 2**32)


class _SeedingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _seed_numpy(module)


class _NumpyFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _NUMPY else None
        if spec and spec.origin:
            spec.loader = _SeedingLoader(name, spec.origin)
        return spec
