"""Installed packages: where they live, and whether a game or a bot in one has changed.

One that declares a version is known by it, so its source can be edited freely. Any other is
known by a hash of its package.
"""

import ast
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
from typing import TYPE_CHECKING, Any

from arena.errors import ArenaError
from arena.games.interface import is_in_one_file
from arena.games.registry import OPENSPIEL, SHIPPED, game_targets, is_openspiel, load_game

if TYPE_CHECKING:
    from importlib.metadata import Distribution

DISTRIBUTION = "sackson-arena"
_HOUSE = "arena_house"
# Arena 1.0 hashed its own source too. These are its digests, each of which is version 1.
_HASHED_GAMES = """
    273b756140f82634502818762df692a1201e3514fedffc624cff5e0a915e3be5 playoff
    06cfc475fb449aa4333b04baf6c96d80e7dba9b09e6615adaedf063841f2b5f0 playoff-difference
    b3f357a5daa6ec41f67aa2d1413c3462dd9849254224388bf298e67023a93f37 playoff-match
    2a2cf547d43edb2cc26da9ddd1f9312092f54ce679979f55b9e641c7e724aea3 playoff-sum-or-difference
    05ad3c51198d1ccfe9a6419242f8493c2b8262c4ecb4e3b9a6455b9761f55ba3 combination
    4aeb88f0e781d66183f2f9abbe17dbe652e18a2c96919d3c644ab6335d614a40 combination-piles
    c0a6b83df006ca85392b82fafbae79701d281a606b7933854ef7f440f338573b combination-turnover
"""
# From a wheel, and then from an editable install.
_HASHED_BOTS = """
    d33cfb5044e637939b7cd42cbd21082cbbec2e4bd223c2a594664ee9065e087e random
    c6cab39c68457ca63e6133b0ed24f972c28851e305e8fd6c3492972ed82b3925 greedy
    de01951244bcaebaa42bedc0267624e8ada9b2bc8add40ef40e6ee31e12a52c7 minimax
    f6d0a655aa8b7ffcebd82e1408f72bd335458f0add4761a306f2e84058616e42 mcts
    5f353958e4b3d861c5083ffee31e22622f719532d962020b501507dd17904ea0 perfect
    cc72dd4adaa593dc2dd45c1eb81cc4a075dda1540a9f5a828dcc8b8b1f971734 random
    6558c6e633496816f20ac4a1a06c60bdfc393cfd0d89ed95f10c7ab20d3691ba greedy
    eeb9e4b501f904e7a758ae517c3937e7905646cc6fb20f15cd321fc2a43155e9 minimax
    96a836ee18f1b6308cc8bbacb54c2ed1b9b1f18ac7b40284942d5de783f26685 mcts
    899110d56b9d917c7fd9e9ec3d06dfdc5aabd132f1339b1847a8d0056471c031 perfect
"""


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


def game_digests(games: Iterable[str]) -> dict[str, str]:
    """Each game's digest, which is empty for one that is not installed, or a file not named."""
    return {name: _game_digest(name) for name in games}


def source_digest(source: str) -> str:
    """Of a game's file, whatever its line endings were."""
    return hashlib.sha256(source.encode()).hexdigest()


def openspiel_version() -> str:
    """Empty if it is not installed."""
    from importlib.metadata import distributions

    return next((each.version for each in distributions(name="open_spiel")), "")


def bot_digest(target: str) -> str:
    """The digest of an entry point's `module:attribute`. The bot is never imported."""
    version = constant_in(target.partition(":")[0], "PLAY_VERSION")
    return fingerprint(target) if version is None else _declared(target, version)


def is_same(one: str, other: str) -> bool:
    """Whether two digests, whichever release wrote them, stand for one game or bot."""
    return _EQUIVALENT.get(one, one) == _EQUIVALENT.get(other, other)


def _game_digest(name: str) -> str:
    try:
        game = load_game(name)
    except ArenaError:
        return ""
    if is_openspiel(name):
        return _declared(OPENSPIEL, openspiel_version())
    if is_in_one_file(game):
        module, source = vars(game)["module"], vars(game)["source"]
        if module.__name__.startswith(SHIPPED):  # so that its drawing can be improved
            return _declared(module.__name__, getattr(module, "RULES_VERSION", 1))
        return source_digest(source)
    target = game_targets()[name]
    # Never inherited: a subclass has rules of its own, for which its parent cannot speak.
    version = (vars(type(game)) | getattr(game, "__dict__", {})).get("rules_version")
    if version is None:
        return fingerprint(target)
    return _declared(f"{top_level(target)} {name}", version)


def constant_in(module: str, name: str) -> Any:
    """The constant that the module's source gives this name, if any. GAMES may be a list."""
    source = source_of(module)
    try:
        statements = ast.parse(source.read_bytes()).body if source else []
    except (OSError, SyntaxError, ValueError):
        return None
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(found)], value) | ast.AnnAssign(ast.Name(found), _, value):
                if found == name and isinstance(value, ast.Constant):
                    return value.value
                if found == name == "GAMES" and isinstance(value, ast.List):
                    return ast.literal_eval(value)
    return None


def _declared(subject: str, version: object) -> str:
    return hashlib.sha256(f"{subject} version {version}".encode()).hexdigest()


_EQUIVALENT = {
    digest: _declared(subject.format(name), 1)
    for table, subject in ((_HASHED_GAMES, "arena {}"), (_HASHED_BOTS, "arena_house.{}:"))
    for digest, name in map(str.split, table.strip().splitlines())
}
