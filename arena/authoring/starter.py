"""Writes a new bot, or a new game, that already works."""

import json
import re
import shlex
from importlib.resources import files
from pathlib import Path
from random import Random
from string import Template

from arena.botside.wire import LONGEST_GAME
from arena.entries.languages import LANGUAGES, language_of
from arena.errors import ArenaError, UsageError
from arena.games.display import Display, display_of
from arena.games.interface import CHANCE, traits_of
from arena.games.position import NO_OPENING, FileGame, Turn
from arena.games.registry import SHIPPED, base_name, load_game, select_games
from arena.games.views import as_given, fields_of, turn_lines
from arena.text import printable

PYTHON = "python"
_OPEN = (
    "state.apply(move) gives the next state, state.scores each seat's points, and state.player is\n"
    "    your seat. Where chance is to move, player is arena.CHANCE."
)
_SECRET = "The game has secrets, so state holds your seat's view alone, and has no apply."


def write_starter(name: str, game: str, language: str | None = None) -> Path:
    """With no `language`, the name's own suffix says which, or else it is Python."""
    if language is None:
        language = found.name if (found := language_of(Path(name))) else PYTHON
    suffixes = (".py",) if language == PYTHON else LANGUAGES[language].suffixes
    path = _path_for(name, suffixes, "Give the bot a name, as in: arena new mybot")
    return _write(path, starter_source(path.name, game))


def write_game(name: str) -> Path:
    path = _path_for(name, (".py",), "Give the game a name, as in: arena new mygame --new-game")
    if re.search("[(),]", path.name):
        raise UsageError("A game's file may have no bracket or comma in its name.")
    return _write(path, _template("new_game.txt").substitute(file=_quoted(path.name)))


def starter_source(file_name: str, game: str) -> str:
    games = select_games([game])
    rules = load_game(games[0]) if len(games) == 1 else None
    language = language_of(Path(file_name))
    words = {"file": _quoted(file_name), "game": json.dumps(rules.name if rules else "*")}
    if isinstance(rules, FileGame):
        base, is_shipped = base_name(rules.name), rules.module.__name__.startswith(SHIPPED)
        kind = f"see.{language.name}" if language else base if is_shipped else "one-file"
        turn = _sample_turn(rules)
        words |= _sample_lines(turn) if language else _sample_state(turn)
        is_plain = len(base) <= LONGEST_GAME and "[" not in base  # or it is no pattern for itself
        words |= {"game": json.dumps(base if is_plain else "*"), "spelling": _quoted(game)}
    else:
        kind = (
            language.name if language else display_of(rules).starter if rules else Display.starter
        )
    return _template("starters", f"{kind}.txt").substitute(words)


def _sample_turn(game: FileGame) -> Turn:
    """A bot's, a few moves into a hand."""
    rng, turn, asked = Random(0), game.start(NO_OPENING), list[Turn]()
    while legal := turn.legal_moves:
        if turn.player != CHANCE:
            asked.append(turn)
        if len(asked) == 5:
            break
        turn = turn.apply(rng.choices(legal, turn.chances() if turn.player == CHANCE else None)[0])
    if not asked:
        raise game.fault("a hand ended before any player had a move")
    return asked[len(asked) // 2]


def _sample_state(turn: Turn) -> dict[str, str]:
    state = as_given(turn)
    held = fields_of(state) | {"player": state.player, "legal_moves": state.legal_moves}
    return {
        "sample": _comment("#", [f"state.{name} = {value!r}" for name, value in held.items()]),
        "abilities": _SECRET if traits_of(turn.game).secrets else _OPEN,
    }


def _sample_lines(turn: Turn) -> dict[str, str]:
    lines = [line.split("\t") for line in turn_lines(turn).split("\n") if line]
    key = next((words[1] for words in lines if words[0] == "see"), "KEY")
    shown = [*map("  ".join, lines), "go  1000"]
    # Java would read \u even in a comment.
    return {"sample": _comment("//", shown).replace("\\u", "\\ u"), "key": printable(key)}


def _comment(mark: str, lines: list[str]) -> str:
    return "\n".join(f"{mark}   {printable(line[:88])}{'...' * (len(line) > 88)}" for line in lines)


def _template(*path: str) -> Template:
    return Template(files(__package__).joinpath(*path).read_text("utf-8"))


def _quoted(word: str) -> str:
    """For a shell, within a string or a comment."""
    return shlex.quote(printable(word)).replace("\\", "\\\\").replace('"', '\\"')


def _path_for(name: str, suffixes: tuple[str, ...], refusal: str) -> Path:
    path = Path(name if name.lower().endswith(suffixes) else name + suffixes[0])
    if not (name.isprintable() and path.name.rpartition(".")[0].strip(". ")):
        raise UsageError(refusal)
    return path


def _write(path: Path, source: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="\n") as starter:
            starter.write(source)
    except FileExistsError:
        raise ArenaError(f"{path} already exists. Choose another name.") from None
    return path
