"""Imports an entry's files, and runs its main file as its author would.

1. The main file runs once, and `import bot` gives it, unless the entry has another `bot`.
2. It runs inside a folder's package only if it imports from that package, by name or with dots.
3. The folder that Python would put first comes before installed modules, and the others after.

Stored entries are loaded by these rules too, so a change here changes how old runs play.
"""

import linecache
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module, machinery
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from types import ModuleType
from typing import NamedTuple

from arena.botside.orders import Layout
from arena.botside.source import compile_part, read_parts, written_modules

_BOT = "bot"  # not the file's own name, which may be `random` or `arena`
_SPARE_NAME = "_entry"  # for a module or a package whose own is taken
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from\b[ \t]*(\.*)([\w.]*)[ \t]*\bimport\b|import[ \t]+([\w., ]+))", re.M
)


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


class _Import(NamedTuple):
    level: int  # how many dots it begins with
    module: str


class _Package(NamedTuple):
    name: str
    folder: str


class _Script(ModuleType):
    """Stands as `__main__`, where a pickle that the main file once saved looks for its classes."""

    def __init__(self, files: OwnFiles) -> None:
        super().__init__("__main__")
        self._files = files

    def __getattr__(self, name: str) -> object:
        if not hasattr(self._files.main_module, name):  # newer Pythons' pickle passes this on
            raise AttributeError(f"Can't get attribute {name!r} on <module '__main__'>")
        return getattr(self._files.main_module, name)


def run_main(entry: Layout) -> ModuleType:
    files = OwnFiles(entry)
    sys.modules["__main__"] = _Script(files)
    if not entry.with_siblings:
        return _run_as(_BOT, files)
    package = _package_around(files, entry.package)
    _open_to_imports(files, package, entry.package)
    has_own_bot = _has_own_bot(files)
    files.also_called = [] if has_own_bot else [_BOT]
    if package is None:
        return _run_as(_SPARE_NAME if has_own_bot else _BOT, files)
    inner = os.path.dirname(files.main).removeprefix(package.folder).replace(os.sep, ".")
    parent = import_module(package.name + inner)  # whose __init__.py may run the main file
    if files.main_module:
        return files.main_module
    return _run_as(f"{parent.__name__}.{files.main_name.replace('.', '_')}", files)


def _run_as(name: str, files: OwnFiles) -> ModuleType:
    spec = files.spec(name, files.main)
    if "." not in name and files.with_siblings:  # so that `from . import utils` works
        spec.submodule_search_locations = [os.path.dirname(files.main)]
    module = sys.modules[name] = module_from_spec(spec)
    files.run(module, files.main)
    return module


def _folders_above(files: OwnFiles) -> list[str]:
    """From the main file's own out to the entry's."""
    folders = [os.path.dirname(files.main)]
    while folders[-1] != files.home:
        folders.append(os.path.dirname(folders[-1]))
    return folders


def _open_to_imports(files: OwnFiles, package: _Package | None, home_name: str) -> None:
    """Only the folder that Python itself would put first can hide an installed module."""
    folders = _folders_above(files)
    is_nested = package and package.folder != files.home
    first = os.path.dirname(package.folder) if package and is_nested else folders[0]
    sys.path_hooks.insert(0, files.finder_for)
    sys.path[:] = [first, *sys.path, *(folder for folder in folders if folder != first)]
    sys.meta_path.append(PackageFinder({home_name: files.home}, files))
    if package:
        sys.meta_path.insert(0, PackageFinder({package.name: package.folder}, files))


def _has_own_bot(files: OwnFiles) -> bool:
    """Whether `import bot` means something in the entry other than the main file."""
    spec = None if _BOT in sys.modules else find_spec(_BOT)
    if spec is None:
        return False
    if spec.origin:
        is_own = spec.origin.startswith(files.home + os.sep)
        return is_own and os.path.realpath(spec.origin) != files.main
    folders = [*(spec.submodule_search_locations or ())]
    if os.path.dirname(files.main) in folders:  # the main module stands in for its own folder
        return f"{_BOT}.{files.main_name}" in {found.module for found in _imports(files)}
    return any(name.endswith(".py") for folder in folders for name in os.listdir(folder))


def _package_around(files: OwnFiles, home_name: str) -> _Package | None:
    """The outermost package that the main file needs to be in, going by what it imports."""
    around = [
        _Package(home_name if folder == files.home else os.path.basename(folder), folder)
        for folder in _folders_above(files)
    ]
    imports = list(_imports(files))
    regular = next(
        (depth for depth, package in enumerate(around) if not _is_regular(package)), len(around)
    )
    dots = max((found.level for found in imports), default=0)
    depth = 0
    if dots > 1 or (regular and (dots or files.main_name == "__init__")):
        depth = min(max(dots, regular), len(around))
    for named, package in reversed(list(enumerate(around, 1))):
        if named >= depth and _is_imported(package, imports, files):
            return package
    if not depth:
        return None
    package = around[depth - 1]
    is_free = _is_free(package, files) and not _is_neighbour(package.name, files)
    return package if is_free else package._replace(name=_SPARE_NAME)


def _is_imported(package: _Package, imports: list[_Import], files: OwnFiles) -> bool:
    modules = [
        found.module
        for found in imports
        if not found.level and found.module.partition(".")[0] == package.name
    ]
    if not modules or not _is_free(package, files):
        return False
    if package.name == files.main_name:
        return _is_regular(package)
    if _is_neighbour(package.name, files):  # as with mcts/mcts.py, which `import mcts` means
        is_folder = os.path.isdir(os.path.join(os.path.dirname(files.main), package.name))
        return not is_folder and any("." in module for module in modules)
    return True


def _is_free(package: _Package, files: OwnFiles) -> bool:
    """Whether it can go by its name. A folder that is merely called `numpy` hides nothing."""
    if not package.name.isidentifier() or package.name in sys.modules:
        return False
    is_deliberate = package.folder != files.home and _is_regular(package)
    return is_deliberate or find_spec(package.name) is None


def _is_neighbour(name: str, files: OwnFiles) -> bool:
    place = os.path.join(os.path.dirname(files.main), name)
    return os.path.isdir(place) or (name != files.main_name and os.path.isfile(f"{place}.py"))


def _is_regular(package: _Package) -> bool:
    return os.path.isfile(os.path.join(package.folder, "__init__.py"))


def _imports(files: OwnFiles) -> Iterator[_Import]:
    """Those of the main file, within functions too."""
    source = "\n".join(part.text for part in files.main_parts)
    for dots, module, modules in _IMPORT.findall(source):
        for name in modules.split(",") if modules else [module]:
            yield _Import(len(dots), name.strip().partition(" ")[0])
