"""A folder's rule set and limits, for every command and function that plays in it."""

import contextlib
import sys
from collections.abc import Callable, Collection
from dataclasses import asdict, replace
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import ParamSpec, TypeVar

from arena.sandbox.limits import Limits
from arena.text import printable

SETTINGS = Path("arena.toml")
P = ParamSpec("P")
T = TypeVar("T")


def rules_here(
    games: list[str], limits: Limits, given: Collection[str], tell: Callable[[str], None]
) -> tuple[list[str], Limits]:
    """`games` and `limits` are what there would be with no `arena.toml`.

    `given` names those that the user has chosen, which stand: `game`, or a field of the limits.
    """
    if not SETTINGS.is_file():
        return games, limits
    from arena.contest.settings import LIMITS, parse_settings, settings_text, with_game  # slow

    settings = parse_settings(settings_text(Path()))
    chosen = [name for name in ("game", *LIMITS) if name in given]
    if "game" not in chosen:  # or its file could displace a chosen one of the same name
        games = [with_game(settings, Path()).game]
    limits = replace(
        settings.limits, **{name: getattr(limits, name) for name in LIMITS if name in chosen}
    )
    parts = [
        " and ".join(games),
        f"{limits.move_time:g} s a move",
        f"{limits.load_time:g} s to load",
        f"{limits.memory} MB",
        *[f"sandbox {limits.sandbox}"] * (limits.sandbox != "auto"),
        *["fresh processes"] * limits.fresh,
    ]
    spelled = " and ".join(f"--{name.replace('_', '-')}" for name in chosen)
    tell(f"From {SETTINGS}{f', but for {spelled}' if chosen else ''}: {', '.join(parts)}.")
    return games, limits


def with_rules_here(function: Callable[P, T]) -> Callable[P, T]:
    """For the library: `arena.toml` gives each keyword that the caller has left out."""

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        if SETTINGS.is_file():
            left_out = signature(function).parameters.keys() - keywords.keys()
            wanted = left_out & {"game", "games"}
            games, limits = rules_here([], Limits(), () if wanted else ["game"], lambda line: None)
            stated = dict(zip(wanted, games, strict=False)) | asdict(limits)
            if taken := {name: value for name, value in stated.items() if name in left_out}:
                tell_script(f"From {SETTINGS}: {', '.join(f'{k}={v}' for k, v in taken.items())}.")
            keywords.update(taken)
        return function(*arguments, **keywords)

    return call


def tell_script(message: str) -> None:
    """On standard error, if a script has one."""
    if sys.stderr:
        with contextlib.suppress(OSError, ValueError):
            print(printable(message), file=sys.stderr)
