"""For each language, the commands that build a bot and run it."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from arena.entries.files import entry_files, start_of
from arena.entries.languages import (
    LANGUAGES,
    above,
    begins_a_program,
    is_left_out,
    language_of,
    nearest,
    own_files,
)
from arena.text import one_line

OUT = "../out"  # from the folder that is built in
PROGRAM = "bot.exe" if os.name == "nt" else "bot"
HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tpp")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*(["<])([^">\n]{1,200})')
_EDITION = "2021"  # of Rust, with no Cargo.toml, or where its own edition does not build
_GO_LIBRARY = """package main
import (
    _ "bufio"; _ "container/heap"; _ "encoding/json"; _ "fmt"; _ "log"; _ "math/rand"; _ "os"
    _ "sort"; _ "strconv"; _ "strings"; _ "time"
)
func main() {}
"""
_JAVA_TYPE = r"^(?:\w+[ \t]+)*(?:class|interface|enum|record)\s+([\w$]+)"
_JAVA_PUBLIC_TYPE = r"^public[ \t]+" + _JAVA_TYPE[1:]
# One core, no files of its own, and no reading of the machine's control groups.
_JVM = (
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:-UseContainerSupport",
    "-XX:ActiveProcessorCount=1",
)


class Step(NamedTuple):
    """One command of a build, without its first word."""

    words: list[str]
    otherwise: list[str] | None = None  # to try if that fails
    environment: Mapping[str, str] = {}
    within: str = ""  # the folder of the entry that it works in


class Toolchain(NamedTuple):
    """`build` is given the copy to build in, and its main file. `run` gets `Running`."""

    compilers: tuple[str, ...]  # the first is the one that `build` calls
    build: Callable[[Path, Path], list[Step]]
    smallest: str  # a program that builds wherever the toolchain is sound
    runtime: str = ""  # with none, what was built is run
    run: Callable[["Running"], list[str]] = lambda running: []
    spare_memory: int = 0  # megabytes that its runtime may map, and never touch
    grace: float = 0  # seconds a match that its runtime's own threads may add to the moves
    library: str = ""  # a program whose build leaves the usual packages compiled, in its home


class Running(NamedTuple):
    out: Path
    main: Path  # the original
    home: Path
    own_main: str  # from where the bot works
    memory: int


def runtime_environment(memory: int) -> dict[str, str]:
    """Each runtime is told its heap, so that it collects its garbage before the limit."""
    return {
        "GOMAXPROCS": "1",
        "GOMEMLIMIT": f"{memory * 3 // 4}MiB",
        "NODE_OPTIONS": f"--max-old-space-size={max(memory * 3 // 4 - 32, 16)} --v8-pool-size=1",
        "OPENSSL_CONF": os.devnull,
    }


def java_options(memory: int) -> list[str]:
    return [
        *_JVM,
        f"-Xmx{max(memory * 3 // 4 - 32, 16)}m",
        "-Xms8m",
        "-Xss8m",
        "-XX:MaxJavaStackTraceDepth=16",  # or endless recursion would bury its own error
        "-Djava.io.tmpdir=.",
    ]


def _named(folder: Path, files: list[Path]) -> list[str]:
    """So that no file's name is taken for an option."""
    names = [str(file.relative_to(folder)) for file in files]
    return [name if name[0].isalnum() else os.path.join(os.curdir, name) for name in names]


def _helpers(folder: Path, main: Path, *languages: str) -> list[Path]:
    return [
        file
        for file in own_files(folder, entry_files(folder))
        if file != main and language_of(file) in map(LANGUAGES.get, languages)
        if not is_left_out(file.relative_to(folder))
    ]


def _c_files(folder: Path, main: Path, *languages: str) -> list[str]:
    """Without other programs, and without any that is brought in by #include."""
    helpers = [file for file in _helpers(folder, main, *languages) if not begins_a_program(file)]
    text = "\n".join(map(start_of, (main, *helpers)))
    included = {Path(name).name for name in re.findall(r'#\s*include\s*"([^"\n]+)"', text)}
    return _named(folder, [main, *(file for file in helpers if file.name not in included)])


def _c_options(folder: Path) -> list[str]:
    """With every folder that an #include needs, as a CMakeLists.txt would have listed them."""
    files = own_files(folder, entry_files(folder))
    roots = {  # by each name that a file might be included under. The outermost file has it.
        file.relative_to(root).as_posix(): root
        for file in sorted(files, key=lambda file: -len(file.parts))
        for root in above(file, folder)
    }
    quoted, angled = {folder, folder / "include"}, set()
    for file in files:
        is_c = file.suffix.lower() in (*HEADERS, ".c", *LANGUAGES["cpp"].suffixes)
        for mark, name in _INCLUDE.findall(start_of(file) if is_c else ""):
            if name in roots and mark == "<":
                angled.add(roots[name])
            elif name in roots and not (file.parent / name).exists():
                quoted.add(roots[name])
    more = sorted(quoted - {folder, folder / "include"})
    return [
        *("-O2", "-pthread", "-I.", "-Iinclude", "-o", f"{OUT}/{PROGRAM}"),
        *(f"-I./{root.relative_to(folder)}" for root in more),
        # After the system's, so that an author's own time.h never stands in for <time.h>.
        *(f"-idirafter./{root.relative_to(folder)}" for root in sorted(angled - quoted)),
    ]


def _c(folder: Path, main: Path) -> list[Step]:
    files = _c_files(folder, main, "c")
    return [Step(["-std=gnu17", *_c_options(folder), "-x", "c", *files, "-lm"])]


def _cpp(folder: Path, main: Path) -> list[Step]:
    """Its .c files are C++ if they can be, and else C, as they are to CMake."""
    options, files = ["-std=gnu++20", *_c_options(folder)], _c_files(folder, main, "c", "cpp")
    kinds = ["c" if file.lower().endswith(".c") else "c++" for file in files]
    mixed = [word for kind, file in zip(kinds, files, strict=True) for word in ("-x", kind, file)]
    otherwise = [*options, *mixed, "-lm"] if "c" in kinds else None
    return [Step([*options, "-x", "c++", *files, "-lm"], otherwise)]


def _rust(folder: Path, main: Path) -> list[Step]:
    """A package's library, if the program names it, and then the program."""
    manifest = nearest("Cargo.toml", main, folder)
    cargo = _cargo_settings(manifest) if manifest else {}
    edition = cargo.get("package.edition", "2015") if "package.name" in cargo else _EDITION
    if "package.edition.workspace" in cargo and manifest and manifest.parent != folder:
        outer = nearest("Cargo.toml", manifest.parent, folder) or manifest
        cargo = _cargo_settings(outer) | cargo
    if "package.edition.workspace" in cargo:
        edition = cargo.get("workspace.package.edition", _EDITION)
    environment = {
        f"CARGO_PKG_{key.upper()}": cargo.get(f"package.{key}", "") for key in ("name", "version")
    }

    def step(source: Path, *options: str) -> Step:
        words = ["-O", "-Cstrip=debuginfo", "-Clinker=gcc", *options, *_named(folder, [source])]
        otherwise = None if edition == _EDITION else [f"--edition={_EDITION}", *words]
        return Step([f"--edition={edition}", *words], otherwise, environment)

    program = "--crate-name=bot", "-o", f"{OUT}/{PROGRAM}"
    name = cargo.get("lib.name", cargo.get("package.name", "")).replace("-", "_")
    source = (manifest or main).parent / cargo.get("lib.path", "src/lib.rs")
    helpers = _helpers(folder, main, "rust")
    mention = re.compile(rf"\b{re.escape(name)}\s*::|\b(?:use|crate)\s+{re.escape(name)}\b")
    if not (
        name and source in helpers and any(mention.search(start_of(f)) for f in (main, *helpers))
    ):
        return [step(main, *program)]
    library = f"../tmp/lib{name}.rlib"
    return [
        step(source, "--crate-type=rlib", f"--crate-name={name}", "-o", library),
        step(main, *program, "--extern", f"{name}={library}"),
    ]


def _cargo_settings(manifest: Path) -> dict[str, str]:
    """By dotted names, such as `package.edition`."""

    def flat(table: dict[str, Any], prefix: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for key, value in table.items():
            if isinstance(value, dict):
                found |= flat(value, f"{prefix}{key}.")
            else:
                found[prefix + key] = one_line(str(value))
        return found

    try:
        return flat(tomllib.loads(start_of(manifest)), "")
    except (ValueError, RecursionError):
        return {}  # it is built as if it had none


def _go(folder: Path, main: Path) -> list[Step]:
    helpers = _helpers(folder, main, "go")
    beside = [file for file in helpers if file.parent == main.parent]
    own = [file for file in beside if not begins_a_program(file)]
    if module := nearest("go.mod", main, folder):
        for other_program in set(beside) - set(own):
            other_program.unlink()
        within = module.parent.relative_to(folder)
        out = Path(*[os.pardir] * len(within.parts), OUT, PROGRAM)
        words = ["build", "-o", str(out), f"./{main.parent.relative_to(module.parent)}"]
        return [Step(words, within=str(within))]
    environment = _go_path(folder, [main, *own], helpers)
    if not (re.fullmatch(r"[A-Za-z0-9]+\.go", main.name) or main.with_name("main.go").exists()):
        main = main.rename(main.with_name("main.go"))  # Go reads meaning into a name's parts
    words = ["build", "-o", f"{OUT}/{PROGRAM}", *_named(folder, [main, *own])]
    return [Step(words, environment=environment)]


def _go_path(folder: Path, program: list[Path], helpers: list[Path]) -> dict[str, str]:
    """With no go.mod, a package is imported by its path from a `src`, such as the copy itself.

    Only if the program does so, since this mode holds Go to the language of version 1.21.
    """
    text = "\n".join(map(start_of, program))
    roots = {
        str(root.parent)
        for file in helpers
        for root in above(file, folder)
        if root.name == "src" and f'"{file.parent.relative_to(root).as_posix()}"' in text
    }
    return {"GO111MODULE": "off", "GOPATH": os.pathsep.join(sorted(roots))} if roots else {}


def _java(folder: Path, main: Path) -> list[Step]:
    """A public class must be in a file of its name, which a download may have changed."""
    public = re.search(_JAVA_PUBLIC_TYPE, start_of(main), re.MULTILINE)
    name = f"{public[1][:200] if public else main.stem}.java"
    helpers = [file for file in _helpers(folder, main, "java") if file != main.with_name(name)]
    files = [main.rename(main.with_name(name)), *helpers]
    own = [f"-J{option}" for option in (*_JVM, "-Xmx1g", "-XX:TieredStopAtLevel=1")]
    return [Step([*own, "-encoding", "UTF-8", "-proc:none", "-d", OUT, *_named(folder, files)])]


def _run_java(running: Running) -> list[str]:
    source = start_of(running.main)
    before_main = re.split(LANGUAGES["java"].main, source)[0]
    name = [running.main.stem, *re.findall(_JAVA_TYPE, before_main, re.MULTILINE)][-1]
    package = re.search(r"^\s*package\s+([\w.$]+)\s*;", source, re.MULTILINE)
    main_class = f"{package[1]}.{name}" if package else name
    resources = [  # beside the sources, as Maven and Gradle have them, in whatever module
        str(parent.relative_to(running.home).with_name("resources"))
        for parent in above(running.main, running.home)[:-1]
        if parent.name == "java"
    ]
    class_path = os.pathsep.join([str(running.out), ".", "src/main/resources", "src", *resources])
    return [*java_options(running.memory), "-cp", class_path, main_class]


TOOLCHAINS = {
    "c": Toolchain(("gcc",), _c, "#include <stdio.h>\nint main(void) {}"),
    "cpp": Toolchain(("g++",), _cpp, "#include <cstdio>\nint main() {}"),
    "rust": Toolchain(("rustc", "gcc"), _rust, "fn main() {}"),
    "go": Toolchain(
        ("go",), _go, "package main\nfunc main() {}", spare_memory=1024, library=_GO_LIBRARY
    ),
    "java": Toolchain(("javac",), _java, "class bot {}", "java", _run_java, 1024, 0.25),
    "javascript": Toolchain(
        ("node",),
        lambda folder, main: [Step(["--check", *_named(folder, [main])])],
        "",
        "node",
        lambda running: [running.own_main],
        1024,
        0.25,
    ),
}
