"""Installed packages: where they live, and whether they have changed."""

import hashlib
import json
import os
import re
import site
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from arena.errors import ArenaError

if TYPE_CHECKING:
    from importlib.metadata import Distribution

DISTRIBUTION = "sackson-arena"
_HOUSE = "arena_house"


def is_house(target: str) -> bool:
    return top_level(target) == _HOUSE


def fingerprint(target: str) -> str:
    """A hash of the package behind an entry point's `module:attribute`. Nothing is imported."""
    top = top_level(target)
    home = _home_of(top)
    if home is None:
        raise ArenaError(f"The package '{top}' is registered but missing. Install it again.")
    root = Path(home)
    files = [root] if root.is_file() else _files_under(root)
    if top == "arena":  # each machine builds the core for itself, or goes without
        files = [file for file in files if file.suffix not in (".so", ".pyd")]
    return hashlib.sha256(f"{target} {digest_of(files, root.parent)}".encode()).hexdigest()


def source_of(module: str) -> Path | None:
    """A module's source file, found without importing the packages above it."""
    top, *rest = module.split(".")
    if (home := _home_of(top)) is None:
        return None
    place = Path(home, *rest)
    files = [place, place.with_suffix(".py"), place / "__init__.py"]
    return next((file for file in files if file.is_file()), None)


def digest_of(files: Iterable[Path], root: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(files, key=lambda file: list(map(str, file.parts))):
        with file.open("rb") as data:
            contents = hashlib.file_digest(data, "sha256").digest()
        digest.update(os.fsencode(file.relative_to(root).as_posix()) + b"\0" + contents)
    return digest.hexdigest()


def site_folders() -> list[str]:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return [folder for folder in sys.path if folder in folders and os.path.isdir(folder)]


@cache
def outside_packages() -> dict[str, str]:
    """The own folder or file of each package installed outside site-packages, by import name.

    These are editable installs and those on PYTHONPATH. The folder around such a package may
    hold anything, other entries included, so it is never granted.
    """
    from arena.installed import from_each_package  # slow to import, and no referee needs it

    sites = site_folders()

    def if_outside(distribution: "Distribution") -> Iterable[str]:
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        editable = origin.get("dir_info", {}).get("editable")
        outside = editable or str(distribution.locate_file("")) not in sites
        return _import_names(distribution) if outside else ()

    names = {"arena", *from_each_package(if_outside)}
    homes = {name: _home_of(name) for name in sorted(names - sys.stdlib_module_names)}
    return {
        name: home for name, home in homes.items() if home and os.path.dirname(home) not in sites
    }


def _import_names(distribution: "Distribution") -> Iterator[str]:
    yield from (distribution.read_text("top_level.txt") or "").split()
    yield re.sub(r"[-.]+", "_", distribution.name or "").lower()
    for point in distribution.entry_points:
        yield top_level(point.value)
    if distribution.read_text("RECORD"):
        yield from {file.parts[0].partition(".")[0] for file in distribution.files or ()}


def top_level(target: str) -> str:
    return re.split(r"[.:\s]", target)[0]


def _home_of(name: str) -> str | None:
    try:
        spec = find_spec(name) if name.isidentifier() else None
    except (ImportError, ValueError):
        return None
    if spec is None:
        return None
    home = next(iter(spec.submodule_search_locations or ()), spec.origin)
    return os.path.abspath(home) if home and os.path.exists(home) else None


def _files_under(root: Path) -> list[Path]:
    return [
        path
        for path in root.rglob("*")
        if path.is_file()
        and not any(
            part[0] == "." or part == "__pycache__" for part in path.relative_to(root).parts
        )
    ]
