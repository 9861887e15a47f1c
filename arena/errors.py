"""The errors that Arena raises on purpose. Each message names the cause and the way out."""

from collections.abc import Iterable
from typing import Self


class ArenaError(Exception):
    """Something failed or was refused. The command line prints the message and exits with 1."""

    advice = ""  # the end of its message, if that is for someone at a terminal

    def advising(self, advice: str) -> Self:
        self.args, self.advice = (f"{self} {advice}",), advice
        return self

    def within(self, place: str) -> "ArenaError":
        """The same, after a sentence that says where."""
        error = ArenaError(f"{place} {self}")
        error.advice = self.advice
        return error


class UsageError(ArenaError, ValueError):
    """An argument is wrong. The command line exits with 2."""


class IllegalMove(UsageError):
    """The rules do not allow this move. The message lists the moves that they do."""


class GameError(ArenaError):
    """A game's own code has failed, which is no bot's fault. `traceback` is the game's."""

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback


def in_full(error: BaseException) -> str:
    """Its message, and a game's own traceback, which is for whoever chose the game."""
    return f"{error}\n{error.traceback}".strip() if isinstance(error, GameError) else str(error)


def for_a_page(error: BaseException) -> str:
    """In full, but with nothing to type."""
    return in_full(error).removesuffix(getattr(error, "advice", "")).rstrip()


class TooLargeToSolve(ArenaError):
    """The solver ran past its budget of positions."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, after a space; empty if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(name.lower(), list(known), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
