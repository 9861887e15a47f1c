"""Runs an entry's main file as its author would: as a script is, or as part of its package.

1. The main file runs once, and `import bot` gives it, unless the entry has another `bot`.
2. It runs inside a folder's package only if it imports from that package, by name or with dots.
3. The folder that Python would put first comes before installed modules, and the others after.

Stored entries are loaded by these rules too, so a change here changes how old runs play.
"""

import os
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import NamedTuple

from arena.botside.importing import OwnFiles, PackageFinder
from arena.botside.orders import Layout

_BOT = "bot"  # not the file's own name, which may be `random` or `arena`
_SPARE_NAME = "_entry"  # for a module or a package whose own is taken
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from\b[ \t]*(\.*)([\w.]*)[ \t]*\bimport\b|import[ \t]+([\w., ]+))", re.M
)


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
