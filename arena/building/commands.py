"""For each language, the commands that build a bot and run it."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from arena.entries.files import entry_files, start_of
from arena.entries.languages import LANGUAGES, begins_a_program, is_left_out, language_of

OUT = "../out"  # from the folder that is built in
PROGRAM = "bot.exe" if os.name == "nt" else "bot"
_JAVA_TYPE = r"^(?:\w+[ \t]+)*(?:class|interface|enum|record)\s+([\w$]+)"
_JAVA_PUBLIC_TYPE = r"^public[ \t]+" + _JAVA_TYPE[1:]
# One core, no files of its own, and no reading of the machine's control groups.
_JVM = (
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:-UseContainerSupport",
    "-XX:ActiveProcessorCount=1",
)


class Toolchain(NamedTuple):
    """`build` is given the copy to build in, and its main file. `run` gets `Running`."""

    compilers: tuple[str, ...]  # the first is the one that `build` calls
    build: Callable[[Path, Path], list[str]]
    runtime: str = ""  # with none, what was built is run
    run: Callable[["Running"], list[str]] = lambda running: []
    spare_memory: int = 0  # megabytes that its runtime may map, and never touch
    grace: float = 0  # seconds a match that its runtime's own threads may add to the moves


class Running(NamedTuple):
    out: Path
    main: Path  # the original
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
        for file in entry_files(folder)
        if file != main and language_of(file) in map(LANGUAGES.get, languages)
        if not is_left_out(file.relative_to(folder))
    ]


def _c_files(folder: Path, main: Path, *languages: str) -> list[str]:
    """Without other programs, and without any that is brought in by #include."""
    helpers = [file for file in _helpers(folder, main, *languages) if not begins_a_program(file)]
    text = "\n".join(map(start_of, (main, *helpers)))
    included = {Path(name).name for name in re.findall(r'#\s*include\s*"([^"\n]+)"', text)}
    files = [main, *(file for file in helpers if file.name not in included)]
    return [
        "-O2",
        "-pthread",
        "-I.",
        "-Iinclude",
        "-o",
        f"{OUT}/{PROGRAM}",
        *_named(folder, files),
        "-lm",
    ]


def _c(folder: Path, main: Path) -> list[str]:
    return ["-std=gnu17", "-x", "c", *_c_files(folder, main, "c")]


def _cpp(folder: Path, main: Path) -> list[str]:
    return ["-std=gnu++20", "-x", "c++", *_c_files(folder, main, "c", "cpp")]


def _rust(folder: Path, main: Path) -> list[str]:
    options = ["-O", "--edition=2021", "--crate-name=bot", "-Cstrip=debuginfo", "-Clinker=gcc"]
    return [*options, "-o", f"{OUT}/{PROGRAM}", *_named(folder, [main])]


def _go(folder: Path, main: Path) -> list[str]:
    build = ["build", "-o", f"{OUT}/{PROGRAM}"]
    if (folder / "go.mod").exists():
        return [*build, f"./{main.parent.relative_to(folder)}"]
    beside = [file for file in _helpers(folder, main, "go") if file.parent == main.parent]
    if not (re.fullmatch(r"[A-Za-z0-9]+\.go", main.name) or main.with_name("main.go").exists()):
        main = main.rename(main.with_name("main.go"))  # Go reads meaning into a name's parts
    return [
        *build,
        *_named(folder, [main, *(file for file in beside if not begins_a_program(file))]),
    ]


def _java(folder: Path, main: Path) -> list[str]:
    """A public class must be in a file of its name, which a download may have changed."""
    public = re.search(_JAVA_PUBLIC_TYPE, start_of(main), re.MULTILINE)
    name = f"{public[1][:200] if public else main.stem}.java"
    helpers = [file for file in _helpers(folder, main, "java") if file != main.with_name(name)]
    files = [main.rename(main.with_name(name)), *helpers]
    own = [f"-J{option}" for option in (*_JVM, "-Xmx1g", "-XX:TieredStopAtLevel=1")]
    return [*own, "-encoding", "UTF-8", "-proc:none", "-d", OUT, *_named(folder, files)]


def _run_java(running: Running) -> list[str]:
    source = start_of(running.main)
    before_main = re.split(LANGUAGES["java"].main, source)[0]
    name = [running.main.stem, *re.findall(_JAVA_TYPE, before_main, re.MULTILINE)][-1]
    package = re.search(r"^\s*package\s+([\w.$]+)\s*;", source, re.MULTILINE)
    main_class = f"{package[1]}.{name}" if package else name
    class_path = os.pathsep.join([str(running.out), ".", "src/main/resources", "src"])
    return [*java_options(running.memory), "-cp", class_path, main_class]


TOOLCHAINS = {
    "c": Toolchain(("gcc",), _c),
    "cpp": Toolchain(("g++",), _cpp),
    "rust": Toolchain(("rustc", "gcc"), _rust),
    "go": Toolchain(("go",), _go, spare_memory=1024),
    "java": Toolchain(("javac",), _java, "java", _run_java, 1024, 0.25),
    "javascript": Toolchain(
        ("node",),
        lambda folder, main: ["--check", *_named(folder, [main])],
        "node",
        lambda running: [running.own_main],
        1024,
        0.25,
    ),
}
