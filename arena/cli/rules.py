"""The rule set and the limits of a command: its flags, and then any `arena.toml` in the folder."""

import os
from pathlib import Path

import typer

from arena.cli.progress import say
from arena.contest import folder_rules
from arena.contest.folder_rules import SETTINGS as SETTINGS
from arena.sandbox.limits import Limits


def rules_here(
    context: typer.Context, games: list[str], limits: Limits
) -> tuple[list[str], Limits]:
    """`games` and `limits` are what the command has without that file."""
    flags = [name for name in context.params if is_given(context, name)]
    return folder_rules.rules_here(games, limits, flags, say)


def contest_nearby() -> Path | None:
    """One that is around the working folder, or just inside it."""
    folders = [*Path.cwd().parents, *sorted(Path().iterdir())]
    return next((folder for folder in folders if os.path.isfile(folder / SETTINGS)), None)


def is_given(context: typer.Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name == "COMMANDLINE"
