"""The rule set and the limits of a command: its flags, and then any `arena.toml` in the folder."""

import os
from dataclasses import replace
from pathlib import Path

import typer

from arena.cli.progress import say
from arena.sandbox.limits import Limits

SETTINGS = Path("arena.toml")


def rules_here(
    context: typer.Context, games: list[str], limits: Limits
) -> tuple[list[str], Limits]:
    """`games` and `limits` are what the command has without that file."""
    if not SETTINGS.is_file():
        return games, limits
    from arena.contest.settings import LIMITS, read_settings

    settings = read_settings(Path())
    flags = [name for name in ("game", *LIMITS) if is_given(context, name)]
    games = games if "game" in flags else [settings.game]
    limits = replace(
        settings.limits, **{name: getattr(limits, name) for name in LIMITS if name in flags}
    )
    parts = [
        " and ".join(games),
        f"{limits.move_time:g} s a move",
        f"{limits.load_time:g} s to load",
        f"{limits.memory} MB",
        *[f"sandbox {limits.sandbox}"] * (limits.sandbox != "auto"),
        *["fresh processes"] * limits.fresh,
    ]
    spelled = " and ".join(f"--{name.replace('_', '-')}" for name in flags)
    say(f"From {SETTINGS}{f', but for {spelled}' if flags else ''}: {', '.join(parts)}.")
    return games, limits


def contest_nearby() -> Path | None:
    """One that is around the working folder, or just inside it."""
    folders = [*Path.cwd().parents, *sorted(Path().iterdir())]
    return next((folder for folder in folders if os.path.isfile(folder / SETTINGS)), None)


def is_given(context: typer.Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name == "COMMANDLINE"
