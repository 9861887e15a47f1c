"""The code that every team is given: starters, the tutorial's bots, house bots and handouts."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

from arena.contest.copying.fingerprints import Prints, distinct, fingerprint
from arena.contest.copying.sources import Source, read_entry, source_files
from arena.entries.languages import LANGUAGES

_SUFFIX_OF = {f"{name}.txt": language.suffixes[0] for name, language in LANGUAGES.items()}


@cache
def teaching_prints() -> Prints:
    """Of the starters and the manual's example bots."""
    folders = files("arena.authoring") / "starters", files(__package__) / "examples"
    return distinct(
        _prints_of(file.read_text("utf-8"), _SUFFIX_OF.get(file.name, ".py"))
        for folder in folders
        for file in folder.iterdir()
        if file.name.endswith(".txt")
    )


@cache
def house_prints() -> dict[str, Prints]:
    """By each house bot's name."""
    return {
        file.name.removesuffix(".py"): _prints_of(file.read_text("utf-8"))
        for file in sorted(files("arena_house").iterdir(), key=lambda file: file.name)
        if file.name.endswith(".py") and not file.name.startswith("_")
    }


def given_prints(handouts: Iterable[Path]) -> Prints:
    # File by file, since a course's handouts together may pass the limits of one entry.
    handed_out = [
        fingerprint(read_entry(file)[0]).prints
        for handout in handouts
        for file in source_files(handout)
    ]
    return distinct([teaching_prints(), *house_prints().values(), *handed_out])


def _prints_of(text: str, suffix: str = ".py") -> Prints:
    return distinct([fingerprint([Source("", suffix, text)]).prints])
