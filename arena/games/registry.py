"""Rule sets by name: from the entry-point group `arena.games`, or from a file that a user names.

A game's file is code. `named_game` and `select_games` run one, so they take only what the user has
typed or set. `load_game` opens no file, so it is safe with a name from a stranger's run.
"""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from importlib.util import decode_source, find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Literal, cast, get_args, overload

from arena.errors import ArenaError, GameError, UsageError, suggest
from arena.games.interface import Game
from arena.text import one_line

if TYPE_CHECKING:
    from arena.games.combination import Combination
    from arena.games.playoff import Playoff

GROUP = "arena.games"
SHIPPED = "arena.games.shipped."  # these play only when named
OPENSPIEL = "openspiel:"  # begins the name of each of its games
LARGEST_FILE = 2**20
PlayoffName = Literal["playoff", "playoff-match", "playoff-difference", "playoff-sum-or-difference"]
CombinationName = Literal["combination", "combination-turnover", "combination-piles"]
SACKSONS = {*get_args(PlayoffName), *get_args(CombinationName)}

_targets: dict[str, str] = {}
_files: dict[str, str] = {}  # the source of each that has been named, by its file's name
_loaded: dict[str, Game] = {}


class _KnownFile(str):
    """A name that stands for a file already named, so that it is never taken for a path again."""


def game_targets() -> dict[str, str]:
    """Each rule set's `module:attribute`, Arena's own first."""
    if not _targets:
        from arena.installed import entry_points

        def shelf(target: str) -> tuple[bool, bool]:
            return not target.startswith("arena.games."), ".playoff:" not in target

        found = [(point.name, point.target) for point in entry_points(GROUP)]
        for name, target in sorted(found, key=lambda pair: (shelf(pair[1]), pair[0])):
            _targets.setdefault(name, target)
    return _targets


def game_files(names: Iterable[str]) -> dict[str, str]:
    """The sources of those that are files, and that the user has named."""
    return {file: _files[file] for name in names if (file := base_name(name)) in _files}


def adopt(targets: Mapping[str, str], files: Mapping[str, str]) -> None:
    """Take another process's games. Its list spares this one the slow scan of packages."""
    _targets.update(targets)
    for file, source in files.items():
        if _files.get(file) != source:
            _files[file] = source
            for name in [name for name in _loaded if base_name(name) == file]:
                del _loaded[name]


def game_names() -> list[str]:
    """The names of all installed rule sets, but for the shipped games that play only when named."""
    return [name for name, target in game_targets().items() if not target.startswith(SHIPPED)]


def base_name(name: str) -> str:
    """Without its options."""
    return re.sub(r"\s*\([^()]*\)\s*$", "", name)


def is_file(name: str) -> bool:
    return base_name(name).lower().endswith(".py")


def is_openspiel(name: str) -> bool:
    return name.lower().startswith(OPENSPIEL)


def with_options(name: str, **more: object) -> str:
    """The one way in which a game and its options are spelled, in a run and in its seeds."""
    options = options_in(name) | more
    listed = ",".join(f"{key}={_spelled(options[key])}" for key in sorted(options))
    return type(name)(base_name(name) + f"({listed})" * bool(options))


def options_in(name: str) -> dict[str, object]:
    options: dict[str, object] = {}
    word = r"[\w.+;: -]+" if is_openspiel(name) else r"[\w.+-]+"  # its lists are text: "100 50"
    for part in filter(str.strip, name[len(base_name(name)) :].strip(" ()").split(",")):
        key, _, text = (each.strip() for each in part.partition("="))
        if (
            not key.isidentifier()
            or key in options
            or not re.fullmatch(rf"""(["']?){word}\1""", text)
        ):
            raise UsageError(
                f"'{one_line(part, 40)}' is no option of a game. Give each once, as a name and a "
                'number or a word, as in "nim.py(sticks=15)".'
            )
        options[key] = _value(text.strip("\"'"))
    return options


def _value(text: str) -> object:
    if re.fullmatch(r"[+-]?\d{1,30}", text):
        return int(text)
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?", text):
        return float(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def _spelled(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def name_of_game(game: str | Game) -> str:
    name = getattr(game, "name", game)
    return name if isinstance(name, str) else str(name)


def select_games(games: Iterable[str | Game], folder: str = "") -> list[str]:
    """The games that a user asks for, each once; "all" stands for every one.

    A file's path starts from `folder`. It is known from then on by its name alone.
    """
    chosen: list[str] = []
    for game in games:
        whole = name_of_game(game)
        if isinstance(whole, _KnownFile):
            chosen.append(whole)
            continue
        is_one = os.path.isfile(os.path.join(folder, base_name(whole)))
        for name in [whole] if is_one else re.split(r",(?![^()]*\))", whole):
            is_all = name.strip().lower() == "all"
            earlier = game_files(chosen)
            chosen += game_names() if is_all else [_admitted(name, folder)]
            if game_files(earlier) != earlier:
                raise UsageError(
                    f"Two games' files are called {base_name(chosen[-1])}. Rename one."
                )
    if not chosen:
        raise UsageError("Name at least one game. 'arena games' lists them.")
    return [load_game(name).name for name in dict.fromkeys(chosen)]


def _admitted(name: str, folder: str) -> str:
    if name in game_targets() or isinstance(name, _KnownFile):
        return name
    base, options = base_name(name.strip()), options_in(name.strip())
    if base.count("(") > base.count(")"):
        raise UsageError(f"'{one_line(name, 60)}' lacks a closing bracket after its options.")
    if not is_file(base):
        if is_openspiel(name := with_options(base.lower(), **options)) and name not in _loaded:
            import_module("arena.games.openspiel").try_options(name)
        return name
    source = read_game_file(path := os.path.join(folder, os.path.expanduser(base)))
    if (
        not re.fullmatch(r"[^(),]+", file_name := os.path.basename(base))
        or not file_name.isprintable()
    ):
        raise UsageError(f"A game's file may have no bracket or comma in its name. Rename {path}.")
    name = with_options(file_name, **options)
    if _files.get(file_name, source) != source:  # a broken edit must not displace what works
        _file_game(name, _run_file(file_name, source), source)
    adopt({}, {file_name: source})
    return name


def read_game_file(path: str) -> str:
    """Its source, which is not run."""
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_FILE + 1)
        source = decode_source(data[:LARGEST_FILE])
    except OSError as error:
        raise UsageError(f"The game's file {path} cannot be read: {error.strerror}.") from None
    except (SyntaxError, ValueError):
        raise UsageError(f"The game's file {path} is not UTF-8. Save it so.") from None
    if len(data) > LARGEST_FILE:
        raise UsageError(f"The game's file {path} is larger than {LARGEST_FILE >> 20} MB.")
    return source


@overload
def named_game(name: PlayoffName) -> "Playoff": ...
@overload
def named_game(name: CombinationName) -> "Combination": ...
@overload
def named_game(name: str) -> Game: ...
def named_game(name: str) -> Game:
    """The rule set of this name, or the game in this file."""
    return (
        _loaded[name] if name in _loaded and not is_file(name) else load_game(_admitted(name, ""))
    )


def import_target(target: str) -> object:
    """The object that an entry point's `module` or `module:attribute` names."""
    module, _, attributes = target.partition(":")
    found: object = import_module(module)
    for attribute in filter(None, attributes.split(".")):
        found = getattr(found, attribute)
    return found


def load_game(name: str) -> Game:
    """The rule set of this name."""
    if name not in _loaded:
        _loaded[name] = _load(name)
    return _loaded[name]


def _load(name: str) -> Game:
    targets, base = game_targets(), name if name in game_targets() else base_name(name)
    if base in _files:
        return _file_game(name, _run_file(base, _files[base]), _files[base])
    if is_file(name):
        raise UsageError(f"The game {name} is a file, so name it with --game, as in --game {base}")
    if is_openspiel(name):
        return _openspiel_game(name)
    if base not in targets:
        hint = suggest(base, targets)
        if find_spec("pyspiel"):
            theirs = OPENSPIEL + base.rpartition(":")[2].replace("-", "_")
            if theirs in import_module("arena.games.openspiel").names():
                hint = f" Did you mean '{theirs}'?"
        if os.path.isfile(f"{base}.py"):
            hint = f" For that file, write {base}.py"
        error = UsageError(f"There is no game named '{base}'.{hint}")
        raise error if hint else error.advising("'arena games' lists them.")
    try:
        found = import_target(targets[base])
        if isinstance(found, ModuleType) and not hasattr(found, "random_deal"):
            from inspect import getsource

            return _file_game(name, found, getsource(found))
        if base != name:
            raise UsageError(f"The game {base} takes no options, and has no opening.")
        if isinstance(found, type) or (callable(found) and not hasattr(found, "start")):
            found = found()
        game = cast(Game, found)
        if game.name != name:
            raise ValueError(f"it calls itself '{game.name}'")
    except (UsageError, GameError):
        raise
    except Exception as error:
        raise ArenaError(
            f"The game '{name}' ({targets[base]}) failed to load: {type(error).__name__}: {error}. "
            "Mend or uninstall its package."
        ) from error
    return game


def _openspiel_game(name: str) -> Game:
    from arena.games.openspiel import module_for
    from arena.games.position import FileGame

    return FileGame(name, module_for(name), "", options_in(name))


def _run_file(file: str, source: str) -> ModuleType:
    import linecache

    from arena.games.position import run_source

    module = ModuleType("arena_game_" + re.sub(r"\W", "_", file[:-3]))
    if getattr(known := sys.modules.get(module.__name__), "__source__", None) == source and known:
        return known  # so that its classes are the same under any options
    sys.modules[module.__name__] = module
    # Tracebacks then show its lines, though the file may be on another computer.
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    run_source(source, file, module)
    vars(module)["__source__"] = source
    return module


def _file_game(name: str, module: ModuleType, source: str) -> Game:
    from inspect import signature

    from arena.games.position import FileGame, endless_calls_interrupted

    base, options = base_name(name), options_in(name)
    if not callable(getattr(module, "start", None)):
        kind = "It looks like a bot" if hasattr(module, "play") else "Add one"
        raise UsageError(
            f"{base} has no function start, which returns a game's first position. {kind}."
        )
    try:
        signature(module.start).bind(**{key: 0 for key in options if key != "opening"})
    except TypeError as error:
        known = ", ".join([*signature(module.start).parameters, "opening"])
        raise UsageError(f"The start of {base} {error}. Its options are: {known}.") from None
    with endless_calls_interrupted():
        return FileGame(_KnownFile(name) if is_file(name) else name, module, source, options)
