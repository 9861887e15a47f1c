"""Tells from names and source text, never by running it, which files are bots."""

import re
from pathlib import Path

from arena.entries.files import BadEntry, contents, entry_files
from arena.text import decode

MAIN = "bot.py"
_ATTEMPTS = (".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".ipynb", ".pyc")
_DEFINES_PLAY = re.compile(r"\bdef\s+play\s*\(")
_LOOKED_INTO = 4  # levels of folders


def has_suffix(path: Path, *suffixes: str) -> bool:
    return path.suffix.lower() in suffixes and not path.is_dir()


def main_in(folder: Path) -> Path | None:
    mains = [path for path in contents(folder) if path.name.lower() == MAIN and path.is_file()]
    return mains[-1] if mains else None


def unwrap(folder: Path) -> Path:
    """AnnotatedMove inside folders that hold nothing but one more folder."""
    while len(inside := contents(folder)) == 1 and _is_real_folder(inside[0]):
        folder = inside[0]
    return folder


def looks_like_a_bot(path: Path, depth: int = 0) -> bool:
    if path.is_dir():
        if depth == _LOOKED_INTO or (depth and path.is_symlink()):
            return False
        return any(looks_like_a_bot(item, depth + 1) for item in contents(path))
    if has_suffix(path, ".py", ".zip", *_ATTEMPTS) or ".py." in path.name.lower():
        return True
    return path.stem.lower() != "readme" and defines_play(path)


def likely_main(folder: Path) -> Path:
    """In one author's untidy folder: the one file that must be the bot, or else a lone zip."""
    files = entry_files(folder)
    sources = [file for file in files if has_suffix(file, ".py")]
    for likely in (
        [file for file in sources if file.name.lower() == MAIN],
        [file for file in sources if defines_play(file)],
        sources,
        [file for file in files if has_suffix(file, ".zip")],
    ):
        if len(likely) == 1:
            return likely[0]
        if likely:
            names = " and ".join(str(file.relative_to(folder)) for file in likely[:2])
            raise BadEntry(f"both {names} could be the bot; name the main file {MAIN}, at the top")
    held = f"it holds {files[0].name}, and no .py file" if files else "it is empty"
    raise BadEntry(f"{held}; save the bot as one")


def strangers_beside(main: Path) -> list[Path]:
    """What lies beside a bot.py, unused by it, and could each be someone else's entry."""
    return [
        path
        for path in contents(main.parent)
        if path != main and _could_be_an_entry(path) and not _mentions(main, path)
    ]


def is_one_program(folder: Path) -> bool:
    """Whether it holds just one bot, which uses another of its files."""
    items = contents(folder)
    bots = [path for path in items if _could_be_an_entry(path)]
    if len(bots) != 1 or not has_suffix(bots[0], ".py"):
        return False
    return any(_mentions(bots[0], path) for path in items if path != bots[0])


def _could_be_an_entry(path: Path) -> bool:
    if path.is_dir():
        return any(
            defines_play(item) or has_suffix(item, ".zip") for item in contents(unwrap(path))
        )
    return has_suffix(path, ".zip") or (has_suffix(path, ".py") and defines_play(path))


def _mentions(source: Path, other: Path) -> bool:
    name = other.stem if has_suffix(other, ".py") else other.name
    return bool(re.search(rf"\b{re.escape(name)}\b", _start_of(source)))


def defines_play(path: Path) -> bool:
    return path.is_file() and bool(_DEFINES_PLAY.search(_start_of(path)))


def _start_of(path: Path) -> str:
    with path.open("rb") as file:
        return decode(file.read(2**18))


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
