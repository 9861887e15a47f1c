"""Lets Python import an entry's own files, and the packages that are installed in odd places."""

import linecache
import os
import sys
from collections.abc import Mapping, Sequence
from importlib import machinery
from importlib.util import find_spec, spec_from_file_location
from types import ModuleType

from arena.botside.magics import written_modules
from arena.botside.orders import Layout
from arena.botside.source import compile_part, read_parts


class OwnFiles:
    """Imports the files of an entry. The main one runs once, under whatever name."""

    def __init__(self, entry: Layout) -> None:
        self.home, self.main = entry.home, entry.main_file
        self.with_siblings = entry.with_siblings
        self.main_name = os.path.splitext(os.path.basename(self.main))[0]
        self.main_parts = read_parts(self.main)
        self.main_module: ModuleType | None = None
        self.also_called: list[str] = []  # names under which the main module is to be known

    def spec(self, name: str, path: str) -> machinery.ModuleSpec:
        spec = spec_from_file_location(name, path, loader=_Loader(name, path, self))
        assert spec is not None
        return spec

    def finder_for(self, folder: str) -> machinery.FileFinder:
        """For `sys.path_hooks`."""
        folder = os.path.abspath(folder)
        if not (folder + os.sep).startswith(self.home + os.sep):
            raise ImportError
        return _Finder(folder, self)

    def run(self, module: ModuleType, path: str) -> None:
        if path == self.main or os.path.realpath(path) == self.main:
            if self.main_module:
                sys.modules[module.__name__] = self.main_module  # which the import then gives
                return
            self.main_module = module
            sys.modules.update(dict.fromkeys(self.also_called, module))
            if self.with_siblings:  # so that `bot.utils` is its neighbour
                module.__path__ = [os.path.dirname(self.main)]
        for part in self.main_parts if module is self.main_module else read_parts(path):
            if part.is_cell:
                vars(module).setdefault("display", print)  # which a notebook need not import
            lines = part.text.splitlines(True)
            linecache.cache[part.place] = (len(part.text), None, lines, part.place)
            exec(compile_part(part), vars(module))
            for name in filter(_is_missing, written_modules(part.text)):
                sys.modules[name] = module  # a later cell may import what this one saved


def _is_missing(name: str) -> bool:
    return name.isidentifier() and name not in sys.modules and find_spec(name) is None


class _Loader(machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, files: OwnFiles) -> None:
        super().__init__(name, path)
        self._files = files

    def exec_module(self, module: ModuleType) -> None:
        self._files.run(module, self.path)


class _Finder(machinery.FileFinder):
    def __init__(self, folder: str, files: OwnFiles) -> None:
        extensions = machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES
        super().__init__(folder, (machinery.SourceFileLoader, [".py"]), extensions)
        self._files = files

    def find_spec(
        self, fullname: str, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        files, spec = self._files, super().find_spec(fullname, target)
        path = spec.origin if spec else None
        if not path and fullname.rpartition(".")[2] == files.main_name:
            path = files.main if self.path == os.path.dirname(files.main) else None  # a notebook
        if path and os.path.realpath(path) == files.main:
            # A bot named `queue.py` still means the standard library's by `import queue`.
            return None if fullname in sys.stdlib_module_names else files.spec(fullname, path)
        return files.spec(fullname, path) if path and path.endswith(".py") else spec


class PackageFinder:
    """Finds packages that are not on `sys.path`, without listing the folders around them."""

    def __init__(self, homes: Mapping[str, str], files: OwnFiles | None = None) -> None:
        self._homes = homes
        self._spec = files.spec if files else spec_from_file_location

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        home = self._homes.get(name)
        if home is None:
            return None
        if os.path.isfile(home):
            return self._spec(name, home)
        if os.path.isfile(initialiser := os.path.join(home, "__init__.py")):
            return self._spec(name, initialiser)
        namespace = machinery.ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [home]
        return namespace
