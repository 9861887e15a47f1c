"""Finds the compilers and runtimes on this machine, and the folders that each needs to read."""

import glob
import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.sandbox.limits import MissingToolchain
from arena.system import is_portable, own_python
from arena.text import one_line

# Debian's name for each program's package, and then conda-forge's.
_PACKAGES = {
    "gcc": ("gcc", "gcc"),
    "g++": ("g++", "gxx"),
    "rustc": ("rustc", "rust"),
    "go": ("golang-go", "go"),
    "javac": ("default-jdk-headless", "openjdk"),
    "java": ("default-jdk-headless", "openjdk"),
    "node": ("nodejs", "nodejs"),
}
KNOWN = tuple(_PACKAGES)
# What is on the path may be a version manager's stand-in, which could not work in the sandbox.
# So these are asked where they really live: each prints its own path, or its installation's.
_QUESTIONS = {
    "gcc": ("-v",),
    "g++": ("-v",),
    "rustc": ("--print", "sysroot"),
    "go": ("env", "GOROOT"),
    "java": ("-XshowSettings:properties", "-version"),
    "javac": ("-J-XshowSettings:properties", "-version"),
    "node": ("-p", "process.execPath"),
    "perl": ("-e", "print $^X"),
}
_SECONDS_TO_ANSWER = 60
# Of the folder above a program's own. The rest of it may be someone's home.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf", "*-linux-gnu")
_GO_PARTS = ("pkg", "src", "VERSION", "go.env")


class Tool(NamedTuple):
    path: str
    folders: tuple[str, ...]
    identity: str  # it changes when the tool is upgraded


def find_tool(name: str) -> Tool:
    if name in ("python", "python3"):  # what is on the path may be a script that starts another
        return _tool_at(name, os.path.realpath(own_python()[0]))
    # Never a relative folder on the path, where an entry might lie.
    folders = filter(os.path.isabs, os.environ.get("PATH", os.defpath).split(os.pathsep))
    if not (found := shutil.which(name, path=os.pathsep.join(folders))):
        raise _missing(name)
    if name == "cargo" and is_installed("rustc"):  # the one that belongs to the compiler
        found = shutil.which(name, path=os.path.dirname(find_tool("rustc").path)) or found
    return _tool_at(name, found)


def is_installed(name: str) -> bool:
    try:
        return bool(find_tool(name))
    except MissingToolchain:
        return False


@cache
def _tool_at(name: str, found: str) -> Tool:
    found, stated_home = _behind(name, found) if name in _QUESTIONS else (found, None)
    real = Path(found).resolve()
    # One program of many names, such as a compiler's driver, goes by the one that it is called by.
    path = str(real) if real.name == Path(found).name and name not in ("gcc", "g++") else found
    home = stated_home or real.parent.parent
    parts = (*_PARTS, *_GO_PARTS * (name == "go"))
    folders = [each for part in parts for each in glob.glob(f"{glob.escape(str(home))}/{part}")]
    if name in ("java", "javac"):
        folders += glob.glob("/etc/java*")  # where Debian keeps the runtime's own settings
    # Among someone's own scripts, its neighbours are none of its business, and no bot may name one.
    is_personal = home in (Path.home().resolve(), Path.home().resolve() / ".local")
    if not (is_portable() or stated_home) and (is_personal or real.parent.name != "bin"):
        if name not in KNOWN and not real.is_relative_to("/usr") and not name.startswith("python"):
            raise _missing(name)
        folders = []
    status = os.stat(path)
    return Tool(path, (path, *folders), f"{path} {status.st_size} {status.st_mtime_ns}")


def _behind(name: str, found: str) -> tuple[str, Path | None]:
    """The real program, and for Rust and Go the folder that holds their libraries too."""
    if name in ("gcc", "g++") and re.search(r"gcc|[gc]\+\+|clang", Path(found).resolve().name):
        return found, None  # the compiler itself, or a wrapper whose options it needs, as on NixOS
    try:
        done = subprocess.run(
            [found, *_QUESTIONS[name]],
            cwd=os.sep,  # so that no entry's own file can choose a version
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_TO_ANSWER,
            check=False,
        )
    except OSError as error:
        raise cannot_run(name, error.strerror or "") from None
    except subprocess.TimeoutExpired:
        raise cannot_run(name, "it does not answer") from None
    setting = re.search(rb"(?:java\.home = |COLLECT_GCC=)(.*)", done.stderr)
    answer = setting[1] if setting else done.stdout.strip().rpartition(b"\n")[2]
    place = Path(os.fsdecode(answer.strip()))
    if done.returncode:
        raise cannot_run(name, os.fsdecode(done.stderr) or f"status {done.returncode}")
    if not (place.is_absolute() and os.path.exists(place)):
        return found, None
    if place.is_file():
        return str(place), None
    home = place.parent if place.name == "jre" else place  # as in Java 8
    return shutil.which(name, path=home / "bin") or found, None if setting else home


def cannot_run(name: str, said: str) -> MissingToolchain:
    cause = one_line(re.sub(r"/\S*/", "", said[:1000]), 120)  # an author may read it: no folders
    return MissingToolchain(
        f"It needs {one_line(name, 40)}, which is installed where Arena runs, but does not work "
        f"({cause}). Whoever runs Arena can install it again, or put it first on the PATH."
    )


def _missing(name: str) -> MissingToolchain:
    way_out = "The organiser can install it, or its author can name another in bot.toml."
    if name in _PACKAGES:
        way_out = (
            "Use another language, or ask whoever runs Arena for Debian's {} or conda-forge's {}."
        )
        way_out = way_out.format(*_PACKAGES[name])
    return MissingToolchain(
        f"It needs {one_line(name, 40)}, which is not installed where Arena runs. {way_out}"
    )
