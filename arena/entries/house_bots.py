"""Which games each house bot plays, told without loading it."""

from typing import Protocol

from arena.entries.entry import enters
from arena.entries.packages import constant_in, is_house
from arena.games.interface import traits_of
from arena.games.registry import base_name, load_game

# The house bot of each shipped game that has one of its own. It joins no other default field.
OWN_BOTS = {"pig": "hold-at-20", "liars-dice": "bidder", "prisoners-dilemma": "tit-for-tat"}
_SEARCHERS = "arena_house.greedy", "arena_house.minimax", "arena_house.mcts"


class Bot(Protocol):
    """An `Entry` or a `Candidate`."""

    @property
    def target(self) -> str: ...


def can_play(entry: Bot, game: str) -> bool:
    """False only for a house bot. Any other says what it plays when it is loaded."""
    return not why_it_cannot_play(entry, game)


def why_it_cannot_play(entry: Bot, game: str) -> str:
    """A clause that may follow "sits out: ", or nothing if it can."""
    if not is_house(entry.target):
        return ""
    module = entry.target.partition(":")[0]
    if module in _SEARCHERS:
        return _why_no_search(game)
    declared = constant_in(module, "GAMES")
    return "" if enters(declared, game) else f"its GAMES leaves out {game}"


def default_baselines(game: str) -> list[str]:
    """The house bots that a contest has unless it names others, from the weakest."""
    if own := OWN_BOTS.get(base_name(game)):
        return ["random", own]
    return ["random"] if _why_no_search(game) else ["random", "greedy", "minimax"]


def _why_no_search(game: str) -> str:
    traits = traits_of(load_game(game))
    if traits.secrets:
        return f"it looks ahead, which the secrets of {game} do not allow"
    return f"it plays games of two, and {game} has {traits.seats} seats" * (traits.seats > 2)
