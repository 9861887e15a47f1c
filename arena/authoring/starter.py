"""Writes a new bot that already works."""

import json
import shlex
from importlib.resources import files
from pathlib import Path
from string import Template

from arena.entries.languages import LANGUAGES, language_of
from arena.errors import ArenaError, UsageError
from arena.games.display import Display, display_of
from arena.games.registry import load_game, select_games

PYTHON = "python"


def write_starter(name: str, game: str, language: str | None = None) -> Path:
    """With no `language`, the name's own suffix says which, or else it is Python."""
    if language is None:
        language = found.name if (found := language_of(Path(name))) else PYTHON
    suffixes = (".py",) if language == PYTHON else LANGUAGES[language].suffixes
    path = Path(name if name.lower().endswith(suffixes) else name + suffixes[0])
    if not (name.isprintable() and path.name.rpartition(".")[0].strip(". ")):
        raise UsageError("Give the bot a name, as in: arena new mybot")
    source = starter_source(path.name, game)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="\n") as starter:
            starter.write(source)
    except FileExistsError:
        raise ArenaError(f"{path} already exists. Choose another name.") from None
    return path


def starter_source(file_name: str, game: str) -> str:
    games = select_games([game])
    rules = load_game(games[0]) if len(games) == 1 else None
    kind = display_of(rules).starter if rules else Display.starter
    kind = other.name if (other := language_of(Path(file_name))) else kind
    template = Template(files(__package__).joinpath("starters", f"{kind}.txt").read_text("utf-8"))
    file = shlex.quote(file_name).replace("\\", "\\\\").replace('"', '\\"')
    return template.substitute(file=file, game=json.dumps(rules.name if rules else "*"))
