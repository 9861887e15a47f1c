"""Finds the compilers and runtimes on this machine, and the folders that each needs to read."""

import glob
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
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
# These may be a manager's stand-in, as rustup's are, so each is asked where it really lives.
_ASK_FOR_HOME = {"rustc": ("--print", "sysroot"), "go": ("env", "GOROOT")}
# Of the folder above a program's own. The rest of it may be someone's home.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf", "*-linux-gnu")
_GO_PARTS = ("pkg", "src", "VERSION", "go.env")


class MissingToolchain(ArenaError):
    """This machine lacks a program that a bot needs, which is no fault of the bot's."""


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
    return _tool_at(name, found)


def is_installed(name: str) -> bool:
    try:
        return bool(find_tool(name))
    except MissingToolchain:
        return False


@cache
def _tool_at(name: str, found: str) -> Tool:
    real = Path(found).resolve()
    # A compiler's driver goes by the name that it was called by.
    path, home = found if name in ("gcc", "g++") else str(real), real.parent.parent
    if question := _ASK_FOR_HOME.get(name):
        answer = subprocess.run([found, *question], cwd=os.sep, capture_output=True, check=False)
        home = Path(os.fsdecode(answer.stdout.strip()))
        if answer.returncode or not home.is_absolute():
            raise _missing(name)
        path = str(home / "bin" / name) if (home / "bin" / name).exists() else path
    parts = (*_PARTS, *_GO_PARTS * (name == "go"))
    folders = [each for part in parts for each in glob.glob(f"{glob.escape(str(home))}/{part}")]
    if name in ("java", "javac"):
        folders += glob.glob("/etc/java*")  # where Debian keeps the runtime's own settings
    # Among someone's own scripts, its neighbours are none of its business, and no bot may name one.
    is_personal = home in (Path.home().resolve(), Path.home().resolve() / ".local")
    if (
        not is_portable()
        and name not in _ASK_FOR_HOME
        and (is_personal or real.parent.name != "bin")
    ):
        if name not in KNOWN and not real.is_relative_to("/usr") and not name.startswith("python"):
            raise _missing(name)
        folders = []
    status = os.stat(path)
    return Tool(path, (path, *folders), f"{path} {status.st_size} {status.st_mtime_ns}")


def _missing(name: str) -> MissingToolchain:
    way_out = "The organiser can install it, or its author can name another in bot.toml."
    if name in _PACKAGES:
        way_out = "Install Debian's package {}, or conda-forge's {}.".format(*_PACKAGES[name])
    return MissingToolchain(
        f"It needs {one_line(name, 40)}, which is not installed where Arena runs. {way_out}"
    )
