"""Tells from names and source text, never by running it, which files are bots.

An entry's main file is the first of these that it has. Where two files fit, it is refused.

1. Its outermost `bot.toml` with a `run`, unless a Python bot is in a folder above that.
2. The Python file that `--main` names.
3. A `bot.py` that has `play`: at the top, or else further down.
4. The Python file that defines `play`, or of several the one that imports the rest.
5. With no `play` anywhere, the source file where a program begins.

Tests never count, and a notebook gives way to its export. A folder is one entry, and not a folder
of entries, in these cases.

1. Its top has a `bot.py`, unless that lacks `play` and two other bots lie beside it.
2. Its top has a `bot.toml`, a `src` folder with a bot in it, or a build tool's manifest.
3. It is a git repository, with no more than two bots side by side.
4. One of its bots uses all the others, or is a program called `bot` or `main` beside one more.
5. It holds just one bot, with helpers or data beside it or under a name such as `main.c`.
"""

import re
import symtable
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.botside.source import SUFFIX, Cell, NotANotebook, code_cells
from arena.entries import languages
from arena.entries.archives import is_archive
from arena.entries.files import DEEPEST, SOURCES, BadEntry, contents, start_of

MAIN = "bot.py"
_PLAY_AT_THE_TOP = re.compile(
    r"^(?:(?:async\s+)?def\s+play\s*\(|play\s*(?::[^=\n]*)?=|from [^#\n]* as play\b)", re.M
)
_PLAY_ANYWHERE = re.compile(r"\bdef\s+play\s*\(", re.IGNORECASE)
_ANY_NAME = re.compile(r"\b(?:globals|exec|setattr|__getattr__|global play)\b|import\s*\*")
_TEST = re.compile(r"tests?|conftest\.py|test_.*\.py|.*_test\.py")
# Beside entries, such a file is most likely somebody's work, in a form that Arena does not take.
_WRONG_FORMS = (".7z", ".rar", ".gz", ".bz2", ".xz", ".pyc")
_OTHER_WORK = (
    ".cs", ".hs", ".jl", ".kt", ".lua", ".ml", ".rb", ".scala", ".swift", ".ts",
    ".doc", ".docx", ".odt", ".pdf", ".html",
)  # fmt: skip
_NOBODYS_NAMES = ("bot", "main", "index", "source", "code")
_RIVALS_NAMED = 3
_LARGEST_NOTEBOOK = 64 * 2**20


def main_file(folder: Path, files: Sequence[Path], preferred: Sequence[str] | None) -> Path:
    """`preferred` are what `--main` named. An entrant has no such option, and so None."""
    files = languages.own_files(folder, files) or files
    asked = [
        file for file in files if any(_ends_with(file, folder, name) for name in preferred or ())
    ]
    match next(filter(None, _by_each_rule(folder, files, asked)), []):
        case [main]:
            return main
        case [first, second, *others]:
            more = f" (and {len(others)} more)" if others else ""
            name = f"bot{first.suffix}" if languages.is_program(first) else MAIN
            several = "; if this repository holds several authors' bots, give it as FOLDER/*"
            choose = ", or choose one with: arena submit --main FILE" + several * is_repository(
                folder
            )
            raise BadEntry(
                f"both {first.relative_to(folder)} and {second.relative_to(folder)}{more} could be "
                f"the bot; name the main file {name}, at the top{choose * (preferred is not None)}"
            )
    if source := next(filter(languages.language_of, files), None):
        raise BadEntry(f"it holds {source.name}, but no file with a main function; add that file")
    held = f"it holds {files[0].name}, and no .py file" if files else "it is empty"
    raise BadEntry(f"{held}; save the bot as one")


def _by_each_rule(folder: Path, files: Sequence[Path], asked: list[Path]) -> Iterator[list[Path]]:
    """The files that fit each rule, in turn."""
    sources = [file for file in files if has_suffix(file, *SOURCES)]
    top = bot_py_in(folder)
    if recipes := _outermost(list(filter(languages.has_command, files))):
        above = [file for file in sources if len(file.parts) < len(recipes[0].parts)]
        if not any(file == top or tries_to_play(file) for file in above):
            yield list(filter(languages.has_command, asked)) or recipes
    yield _outermost([file for file in asked if file in sources and _has_play(file)])
    yield [top] if top else []
    if not any(map(tries_to_play, sources)):
        yield list(filter(languages.language_of, asked)) or languages.program_mains(folder, files)
        yield list(filter(languages.is_recipe, files))[:1]  # it is refused for want of a `run`
    sources = [file for file in sources if not _is_a_test(file, folder)] or sources
    named = [file for file in sources if file.name.lower() == MAIN]
    yield list(filter(_has_play, named))
    bots = [file for file in sources if _defines_play(file) and not export_of(file)]
    # A bot.py with a slip in it, such as "def Play", must not give way to the course's example.
    yield [file for file in named if tries_to_play(file) and not any(_uses(b, file) for b in bots)]
    yield [bot for bot in bots if _leads(bot, bots)] or bots
    # None of these will load, but the check then tells its author why.
    yield list(filter(tries_to_play, sources)) or named or sources


def choice_in_words(main: Path, folder: Path, files: Sequence[Path]) -> str:
    """Which file plays, and which do not, if its author or the organiser might suppose another."""
    others = [file for file in languages.own_files(folder, files) if file != main]
    rivals = [str(file.relative_to(folder)) for file in others if _is_a_rival(file, main, folder)]
    if len(rivals) > _RIVALS_NAMED:
        rivals[_RIVALS_NAMED:] = [f"{len(rivals) - _RIVALS_NAMED} more"]
    note = f"The bot is {main.relative_to(folder)}, and not {' or '.join(rivals)}." * bool(rivals)
    if has_suffix(main, *SOURCES) and languages.recipe_beside(main, folder):
        note += (
            f" Its {languages.RECIPE} has no run line, so Arena does not read it. "
            "A Python bot declares GAMES and arena.param in its own code."
        )
    return note.strip()


def _is_a_rival(file: Path, main: Path, folder: Path) -> bool:
    """Whether it would be a bot by itself, and the main file does not just hand over to it."""
    if _is_a_test(file, folder) or languages.is_left_out(file.relative_to(folder)):
        return False
    if is_archive(file.name):
        return file.parent == folder and not _uses(main, file)
    if has_suffix(file, *SOURCES):
        hands_over = not _defines_play(main) and _uses(main, file)
        return _defines_play(file) and not export_of(file) and not hands_over
    if languages.is_recipe(main):  # whose own command may build or start any source
        return False
    if (language := languages.language_of(file)) and language == languages.language_of(main):
        # A main script may leave the reading of its input to another.
        return languages.begins_a_program(file) and languages.begins_a_program(main)
    return languages.has_command(file) or languages.begins_a_program(file)


def is_one_entry(folder: Path) -> bool:
    items = contents(folder)
    if bot_py_in(folder) or any(map(languages.is_recipe, items)):
        return True
    if any(item.name.lower() == MAIN and len(strangers_beside(item)) < 2 for item in items):
        return True
    if not (bots := _bots_side_by_side(folder)):
        return False
    if folder / "src" in bots or (is_repository(folder) and len(bots) < 3):
        return True
    if languages.is_project(folder) and any(map(languages.begins_a_program, _files_in(folder))):
        return True
    if len(bots) > 1:
        return any(_leads(bot, bots) for bot in bots)
    [bot] = bots
    if is_archive(bot.name):
        return False
    if bot.stem.lower() in _NOBODYS_NAMES and not has_suffix(bot, *SOURCES):
        return True
    beside = [item for item in items if item != bot]
    if any(_uses(bot, item) for item in beside):
        return True
    if any(item.is_file() and _is_in_a_wrong_form(item) for item in beside):
        return False  # that may be someone else's entry
    return not all(_is_a_document(file) for item in beside for file in _files_in(item))


def strangers_beside(main: Path) -> list[Path]:
    """The bots beside a main file that it does not use."""
    return [bot for bot in _bots_side_by_side(main.parent) if bot != main and not _uses(main, bot)]


def _bots_side_by_side(folder: Path) -> list[Path]:
    """Those of its items that could each be someone's entry. Python with no `play` is a helper."""

    def is_a_bot(file: Path) -> bool:
        if has_suffix(file, *SOURCES):
            return tries_to_play(file) and not export_of(file)
        return _is_packed_or_a_program(file) and (
            is_archive(file.name) or not languages.is_left_out(file.relative_to(folder))
        )

    items = (item for item in contents(folder) if not _is_a_test(item, folder))
    return [item for item in items if any(map(is_a_bot, _files_in(item)))]


def looks_like_a_bot(path: Path) -> bool:
    """Whether someone may have meant it as one, so that leaving it out is worth a word."""
    return any(
        has_suffix(file, *SOURCES) or _is_packed_or_a_program(file) or _is_in_a_wrong_form(file)
        for file in _files_in(path)
    )


def looks_like_other_work(path: Path) -> bool:
    is_work = has_suffix(path, *languages.SUFFIXES, *_OTHER_WORK)
    return is_work and path.stem.lower() not in ("readme", "index")


def is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


def bot_py_in(folder: Path) -> Path | None:
    """Its own bot.py, unless that has no `play`."""
    mains = [path for path in contents(folder) if path.name.lower() == MAIN and path.is_file()]
    return next(filter(_has_play, reversed(mains)), None)


def export_of(notebook: Path) -> Path | None:
    """The .py file beside it with its name, to which a notebook gives way."""
    export = notebook.with_suffix(".py") if has_suffix(notebook, SUFFIX) else None
    return export if export and tries_to_play(export) else None


def has_suffix(path: Path, *suffixes: str) -> bool:
    return path.suffix.lower() in suffixes and not path.is_dir()


def code_of(path: Path) -> str:
    """Empty for a folder, and for a notebook that cannot be read."""
    if not path.is_file():
        return ""
    if not has_suffix(path, SUFFIX):
        return start_of(path)
    try:
        return "\n".join(cell.source for cell in read_notebook(path))
    except BadEntry:
        return ""


def read_notebook(path: Path) -> list[Cell]:
    try:
        with path.open("rb") as file:
            return code_cells(file.read(_LARGEST_NOTEBOOK), path.name)
    except NotANotebook as error:
        raise BadEntry(str(error)) from None


def tries_to_play(file: Path) -> bool:
    """Whether it defines `play`, even in a class or with a capital letter."""
    code = code_of(file)
    return bool(_PLAY_ANYWHERE.search(code) or _PLAY_AT_THE_TOP.search(code))


def _defines_play(file: Path) -> bool:
    return bool(_PLAY_AT_THE_TOP.search(code_of(file)))


def _has_play(file: Path) -> bool:
    """By any means, such as an import. One that cannot be parsed should get its own error."""
    code = code_of(file)
    if _PLAY_AT_THE_TOP.search(code) or _ANY_NAME.search(code):
        return True
    try:
        with warnings.catch_warnings(action="ignore"):
            names = symtable.symtable(code, "", "exec").get_symbols()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return any(name.get_name() == "play" and name.is_local() for name in names)


def _leads(bot: Path, bots: Sequence[Path]) -> bool:
    """Whether the other bots beside it are its author's own, such as a class's small test."""
    others = (other for other in bots if other != bot)
    if has_suffix(bot, *SOURCES):
        return all(_uses(bot, other) and not _uses(other, bot) for other in others)
    language = languages.language_of(bot)
    return bool(language and bot.stem.lower() in ("bot", "main")) and all(
        languages.language_of(other) == language and (len(bots) == 2 or other.stem in code_of(bot))
        for other in others
    )


def _uses(source: Path, other: Path) -> bool:
    """Whether it imports the other, or has a data file's name in quotes."""
    module = other.stem if has_suffix(other, ".py") else other.name
    is_python, patterns = has_suffix(source, *SOURCES), []
    if is_python and module not in sys.stdlib_module_names:
        patterns.append(rf"^[ \t]*(?:from|import)\b[^#\n]*\b{re.escape(module)}\b")
    if not (is_python and has_suffix(other, *SOURCES)):
        patterns.append(rf"[\"'/\\]{re.escape(other.name)}[\"'/\\]")
    return any(re.search(each, code_of(source), re.MULTILINE | re.IGNORECASE) for each in patterns)


def _files_in(path: Path, depth: int = 0) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif depth <= DEEPEST and not (depth and path.is_symlink()):
        for item in contents(path):
            yield from _files_in(item, depth + 1)


def _outermost(files: list[Path]) -> list[Path]:
    depth = min((len(file.parts) for file in files), default=0)
    return [file for file in files if len(file.parts) == depth]


def _is_packed_or_a_program(file: Path) -> bool:
    return is_archive(file.name) or languages.is_recipe(file) or languages.begins_a_program(file)


def _is_in_a_wrong_form(file: Path) -> bool:
    """Such as bot.rar, or a bot that was saved as text."""
    if has_suffix(file, *SOURCES) or file.stem.lower() == "readme":
        return False
    return has_suffix(file, *_WRONG_FORMS) or ".py." in file.name.lower() or tries_to_play(file)


def _is_a_document(file: Path) -> bool:
    return file.stem.lower() == "readme" or has_suffix(file, *_OTHER_WORK)


def _is_a_test(path: Path, folder: Path) -> bool:
    return any(map(_TEST.fullmatch, path.relative_to(folder).parts))


def _ends_with(file: Path, folder: Path, name: str) -> bool:
    return file.relative_to(folder).parts[-len(Path(name).parts) :] == Path(name).parts
