"""Adjusts a module at the moment that a bot imports it, which most bots never do."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

Adjustment = Callable[[ModuleType], None]


def after_import(name: str, adjust: Adjustment) -> None:
    sys.meta_path.insert(0, _AdjustingFinder(name, adjust))


class _AdjustingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, adjust: Adjustment) -> None:
        super().__init__(name, path)
        self._adjust = adjust

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._adjust(module)


class _AdjustingFinder:
    def __init__(self, name: str, adjust: Adjustment) -> None:
        self._name, self._adjust = name, adjust

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._name else None
        if spec and spec.origin:
            spec.loader = _AdjustingLoader(name, spec.origin, self._adjust)
        return spec
