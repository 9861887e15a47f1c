"""Bots in other languages than Python, which Arena calls programs: how each is known."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from arena.botside.params import MOST_PARAMS, Param
from arena.botside.wire import LONGEST_GAME, MOST_GAMES
from arena.entries.files import BadEntry, start_of
from arena.errors import UsageError
from arena.text import one_line

CMAKE_FILES = "CMakeFiles"  # where CMake leaves its own trial programs
# For each manifest, the names beside it of what its tool makes, or keeps apart from the program.
_MANIFESTS = {
    "pom.xml": "target",
    **dict.fromkeys(("build.gradle", "build.gradle.kts"), "build|buildSrc"),
    **dict.fromkeys(("settings.gradle", "settings.gradle.kts"), "build|buildSrc"),
    "CMakeLists.txt": "build|cmake-build-.*",
    "Cargo.toml": r"target|examples|benches|build\.rs",
    "go.mod": "vendor",
    "package.json": "coverage",
}
_IMPORT = re.compile(r"""\b(?:require|import|from)[\s(]{0,9}["'](\.\.?(?:/[^"'\n]{0,200})?)["']""")
RECIPE = "bot.toml"
_MOST_WORDS, _LONGEST_WORD = 100, 1000
_A_COMMAND = 'run = ["perl", "bot.pl"]'
_A_PARAM = "depth = 4, or depth = { default = 4, low = 1, high = 8 }"
_C_MAIN = r"\b(?:int|void|auto|signed|int32_t)\s+main\s*\("


def is_project(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _MANIFESTS)


def own_files(folder: Path, files: Sequence[Path]) -> list[Path]:
    """Without what a project's tool has made. A name such as `build` is no sign by itself."""

    @cache
    def apart(parent: Path) -> str:
        return "|".join(names for name, names in _MANIFESTS.items() if (parent / name).is_file())

    @cache
    def is_own(path: Path) -> bool:
        return path == folder or (
            is_own(path.parent)
            and path.name != CMAKE_FILES
            and not re.fullmatch(apart(path.parent), path.name)
        )

    return list(filter(is_own, files))


def above(main: Path, folder: Path) -> list[Path]:
    """The folders from a file's own up to its entry's."""
    return [folder / parent for parent in main.relative_to(folder).parents]


def nearest(name: str, main: Path, folder: Path) -> Path | None:
    """The file of this name that governs a main file."""
    return next(filter(Path.is_file, (parent / name for parent in above(main, folder))), None)


def npm_main(files: Sequence[Path]) -> Path | None:
    """What the outermost package.json gives as its `main`, if that is there."""
    manifests = [file for file in files if file.name == "package.json"]
    if not manifests:
        return None
    manifest = min(manifests, key=lambda file: len(file.parts))
    try:
        main = json.loads(start_of(manifest))["main"]
        return _module(manifest.parent / main, {os.path.abspath(file): file for file in files})
    except (ValueError, TypeError, LookupError, RecursionError):
        return None


def outermost_scripts(readers: Sequence[Path], scripts: Sequence[Path]) -> list[Path]:
    """JavaScript has no main function, and to import a script is to run it.

    So each of the `readers` of standard input gives way to the scripts that import it.
    """
    known = {os.path.abspath(script): script for script in scripts}
    importers: dict[Path | None, list[Path]] = {}
    for script in scripts:
        for name in set(_IMPORT.findall(start_of(script))):
            importers.setdefault(_module(script.parent / name, known), []).append(script)

    def outermost() -> Iterator[Path]:
        reached = list(readers)
        for script in reached:
            asks_if_main = re.search(
                r"require\.main|import\.meta\.main|argv\[1\]", start_of(script)
            )
            if asks_if_main or script not in importers:
                yield script
            else:
                reached += [each for each in importers[script] if each not in reached]

    return sorted(outermost()) or list(readers)


def _module(path: Path, known: dict[str, Path]) -> Path | None:
    """As Node.js finds it."""
    names = (os.path.abspath(path) + ending for ending in ("", ".js", f"{os.sep}index.js"))
    return next((known[name] for name in names if name in known), None)


class Language(NamedTuple):
    name: str
    title: str
    suffixes: tuple[str, ...]  # the first is a starter's
    main: str  # a pattern that the file where a program begins holds


LANGUAGES = {
    language.name: language
    for language in (
        Language("c", "C", (".c",), _C_MAIN),
        Language("cpp", "C++", (".cpp", ".cc", ".cxx"), _C_MAIN),
        Language("rust", "Rust", (".rs",), r"\bfn\s+main\s*\("),
        Language("go", "Go", (".go",), r"\bfunc\s+main\s*\("),
        Language("java", "Java", (".java",), r"\bvoid\s+main\s*\("),
        Language(
            "javascript", "JavaScript", (".js", ".mjs", ".cjs"), r"stdin|read(?:File)?Sync\(\s*0"
        ),
    )
}
_BY_SUFFIX = {suffix: each for each in LANGUAGES.values() for suffix in each.suffixes}
SUFFIXES = tuple(_BY_SUFFIX)


class Recipe(NamedTuple):
    """What a `bot.toml` says. With no `run`, it only adds to a program that Arena builds."""

    run: list[str]
    build: list[str]
    games: list[str] | None
    params: list[Param]


def language_of(path: Path) -> Language | None:
    return _BY_SUFFIX.get(path.suffix.lower())


def language_name(main: Path) -> str:
    """For people: what an entry with this main file is written in."""
    if is_recipe(main):
        return f"{RECIPE}'s own command"
    return language.title if (language := language_of(main)) else "Python"


def is_recipe(path: Path) -> bool:
    return path.name.lower() == RECIPE


def is_program(main: Path) -> bool:
    """Whether an entry with this main file speaks the line protocol."""
    return is_recipe(main) or language_of(main) is not None


def begins_a_program(path: Path) -> bool:
    language = language_of(path)
    if language is None or CMAKE_FILES in path.parts or not path.is_file():
        return False
    return bool(re.search(language.main, start_of(path)))


def program_mains(folder: Path, files: Sequence[Path]) -> list[Path]:
    """The source files that could be a folder's main one. With one, there is no doubt."""
    sources = [file for file in files if language_of(file)]
    sources = [file for file in sources if not is_left_out(file.relative_to(folder))] or sources
    mains = list(filter(begins_a_program, sources)) or sources * (len(sources) == 1)
    scripts = [file for file in sources if language_of(file) == LANGUAGES["javascript"]]
    if scripts and not any(file.stem.lower() in ("bot", "main") for file in mains):
        readers = [file for file in mains if file in scripts]
        others = [file for file in mains if file not in scripts]
        if not others and (declared := npm_main(files)) and declared in scripts:
            return [declared]
        mains = others + outermost_scripts(readers, scripts)
    by_name = ([file for file in mains if file.stem.lower() == stem] for stem in ("bot", "main"))
    return next(filter(None, by_name), mains)


def is_left_out(path: Path) -> bool:
    """Of a build: tests."""
    pattern = r"tests?|__tests__|test_.*|.*(?:[_.]test|[a-z]Test)\.\w+"
    return any(re.fullmatch(pattern, part) for part in path.parts)


def has_command(path: Path) -> bool:
    """Whether it is a `bot.toml` with a `run`, however badly that is written."""
    if not is_recipe(path):
        return False
    above_any_table = re.split(r"(?m)^[ \t]*\[[\w. ]+\]", start_of(path))[0]
    return bool(re.search(r"""(?im)^[ \t]*["']?run["']?[ \t]*[=:]""", above_any_table))


def recipe_of(main: Path, folder: Path) -> "Recipe":
    """A program's. Its main file is its `bot.toml`, or a source that may have one beside it."""
    if not language_of(main):
        return read_recipe(main)
    beside = recipe_beside(main, folder)
    return read_recipe(beside, needs_run=False) if beside else Recipe([], [], None, [])


def recipe_beside(main: Path, folder: Path) -> Path | None:
    """The nearest `bot.toml` with no `run`, beside a source file or above it in its entry."""
    for parent in above(main, folder):
        for path in sorted(parent.iterdir()):
            if is_recipe(path) and path.is_file() and not has_command(path):
                return path
    return None


def read_recipe(path: Path, *, needs_run: bool = True) -> Recipe:
    table = _settings(path)
    run, build = table.get("run", []), table.get("build", [])
    if not run and (needs_run or build):
        raise BadEntry(f"its {RECIPE} does not say how to run it; add a line such as {_A_COMMAND}")
    for key, words in (("run", run), ("build", build)):
        if words and "/" not in (first := one_line(words[0], 60)):
            _check_tool(key, first, path.parent)
    try:
        params = [
            (Param(name, **about) if isinstance(about, dict) else Param(name, about)).checked()
            for name, about in table.get("params", {}).items()
        ]
    except TypeError:
        raise BadEntry(f"in its {RECIPE}, a parameter is written as {_A_PARAM}") from None
    except UsageError as error:
        raise BadEntry(f"in its {RECIPE}, {error}") from None
    return Recipe(run, build, table.get("games"), params)


def _settings(path: Path) -> dict[str, Any]:
    """Each is checked by itself, so that a message can name it."""
    import tomllib

    from msgspec import Meta, ValidationError, convert

    word = Annotated[str, Meta(max_length=_LONGEST_WORD, pattern=r"^[^\0]*$")]
    game = Annotated[str, Meta(max_length=LONGEST_GAME)]
    command = Annotated[list[word], Meta(max_length=_MOST_WORDS)]
    kinds = {
        "run": command,
        "build": command,
        "games": Annotated[list[game], Meta(max_length=MOST_GAMES)],
        "params": Annotated[dict[str, Any], Meta(max_length=MOST_PARAMS)],
    }
    try:
        table = {key.lower(): value for key, value in tomllib.loads(start_of(path)).items()}
    except (ValueError, RecursionError) as error:
        cause = one_line(str(error), 80)
        raise BadEntry(f"its {RECIPE} cannot be read ({cause}); write as in {_A_COMMAND}") from None
    for key, value in table.items():
        if key not in kinds:
            raise BadEntry(
                f"its {RECIPE} has no setting called '{one_line(key, 40)}'; "
                "it takes run, build, games and [params]"
            )
        try:
            convert(value, kinds[key])
        except ValidationError:
            words = f"{key} must be a short list of words, as in {_A_COMMAND}"
            lines = f"[params] takes up to {MOST_PARAMS} lines such as {_A_PARAM}"
            raise BadEntry(f"in its {RECIPE}, {lines if key == 'params' else words}") from None
    return table


def _check_tool(key: str, first: str, folder: Path) -> None:
    """Else these would pass for programs that the organiser has not installed."""
    if len(first.split()) != 1:
        example = json.dumps(first.split()) if first else _A_COMMAND
        raise BadEntry(f"in its {RECIPE}, {key} needs each word by itself, as in {example}")
    if "." in first and (folder / first).is_file():
        raise BadEntry(f'in its {RECIPE}, write "./{first}", or put the program that runs it first')
