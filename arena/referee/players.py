"""What a referee needs of a player. A new kind of player is one module that offers this."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, Protocol

from arena.botside.params import Param
from arena.botside.wire import Profiled
from arena.entries.entry import Entry
from arena.games.interface import State
from arena.sandbox.clock import Timing
from arena.sandbox.process import ConfinedProcess


class Bot(NamedTuple):
    """All that a referee needs to play a bot, so that it travels with each match."""

    number: int  # its place among the run's entries
    entry: Entry
    load_seed: int
    profiled: bool = False
    copy: int = 0  # which of its processes, where it has several seats or one for each hand


class Costs(NamedTuple):
    """What a bot's processes have needed, at the most."""

    load_time: float = 0  # CPU seconds
    memory: int = 0  # bytes

    def or_more(self, other: "Costs") -> "Costs":
        return Costs(max(self.load_time, other.load_time), max(self.memory, other.memory))


@dataclass(slots=True)
class Effort:
    """The seconds for which one bot has kept a referee waiting, whether it ran or slept."""

    matches: int = 0
    moving: float = 0
    starts: int = 0
    starting: float = 0  # with ending its processes, and without building it


class DiedWhileIdle(Exception):
    """A bot's process ended between matches, which forfeits neither."""


class Player(Protocol):
    def begin(self, game: str, deal: str, seed: int, place: int) -> None:
        """A match starts, or a hand does, with no deal, where the hands are played apart."""

    def choose(self, state: State, moves: Sequence[str]) -> str:
        """The text of its move, given the match's moves so far. Raises Forfeit at a fault."""

    def finish(self, state: State, moves: Sequence[str]) -> bool:
        """The match is over. Returns whether it answered that. Raises Forfeit at a fault."""
        return False

    def has_printed(self) -> bool:
        """Whether its process may have output that has not been taken."""
        return False

    def scrub(self, text: str) -> str:
        """Text of its own, without whatever is private or differs from run to run."""
        return text

    def timing(self) -> Timing | None:
        """Of this match's moves, if it plays on a clock."""
        return None


class LoadedBot(Player, Protocol):
    """A player in a confined process, which may last from match to match."""

    process: ConfinedProcess
    declared_games: list[str] | None  # its GAMES
    declared_params: list[Param]
    load_time: float  # CPU seconds
    profile: list[Profiled]  # as of its last match, if one was asked for


class SparringPartner(Player):
    """Plays at random inside the referee, so that a trial depends on no other bot."""

    def begin(self, game: str, deal: str, seed: int, place: int) -> None:
        self._rng = Random(seed)

    def choose(self, state: State, moves: Sequence[str]) -> str:
        return str(self._rng.choice(state.legal_moves))
