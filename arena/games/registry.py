"""Rule sets by name, from the entry-point group `arena.games`."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Literal, cast, overload

from arena.errors import ArenaError, UsageError, suggest
from arena.games.interface import Game

if TYPE_CHECKING:
    from arena.games.combination import Combination
    from arena.games.playoff import Playoff

GROUP = "arena.games"
PlayoffName = Literal["playoff", "playoff-match", "playoff-difference", "playoff-sum-or-difference"]
CombinationName = Literal["combination", "combination-turnover", "combination-piles"]

_targets: dict[str, str] = {}
_loaded: dict[str, Game] = {}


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


def adopt_targets(targets: Mapping[str, str]) -> None:
    """Take another process's list, which spares this one the slow scan of installed packages."""
    _targets.update(targets)


def game_names() -> list[str]:
    """The names of all installed rule sets."""
    return list(game_targets())


def name_of_game(game: str | Game) -> str:
    return str(getattr(game, "name", game))


def select_games(games: Iterable[str | Game]) -> list[str]:
    """The games that a user asks for, each once; "all" stands for every one."""
    names = [name for game in games for name in name_of_game(game).split(",")]
    asked = [name if name in game_targets() else name.strip().lower() for name in names]
    if not asked:
        raise UsageError("Name at least one game. 'arena games' lists them.")
    for name in asked:
        if name != "all":
            load_game(name)
    chosen = game_names() if "all" in asked else list(dict.fromkeys(asked))
    return [load_game(name).name for name in chosen]


def import_target(target: str) -> object:
    """The object that an entry point's `module` or `module:attribute` names."""
    module, _, attributes = target.partition(":")
    found: object = import_module(module)
    for attribute in filter(None, attributes.split(".")):
        found = getattr(found, attribute)
    return found


@overload
def load_game(name: PlayoffName) -> "Playoff": ...
@overload
def load_game(name: CombinationName) -> "Combination": ...
@overload
def load_game(name: str) -> Game: ...
def load_game(name: str) -> Game:
    """The rule set of this name."""
    if name not in _loaded:
        _loaded[name] = _load(name)
    return _loaded[name]


def _load(name: str) -> Game:
    targets = game_targets()
    if name not in targets:
        hint = suggest(name, targets) or " 'arena games' lists them."
        raise UsageError(f"There is no game named '{name}'.{hint}")
    try:
        found = import_target(targets[name])
        if isinstance(found, type) or (callable(found) and not hasattr(found, "start")):
            found = found()
        game = cast(Game, found)
        if game.name != name:
            raise ValueError(f"it calls itself '{game.name}'")
    except Exception as error:
        raise ArenaError(
            f"The game '{name}' ({targets[name]}) failed to load: {type(error).__name__}: {error}. "
            "Mend or uninstall its package."
        ) from error
    return game
