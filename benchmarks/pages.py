"""The manual's examples, taken from its pages so that nothing is written twice."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

_DOCS = Path(__file__).parent.parent / "docs"
_FILE = re.compile(r"^```\w+\n((?:#|//) ([\w/]+\.\w+)\n.*?)^```$", re.DOTALL | re.MULTILINE)
_SHELL = re.compile(r"^```sh\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def save_files(page: str) -> None:
    """Each block whose first line is a comment with a file's name."""
    for text, name in _FILE.findall((_DOCS / page).read_text()):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def commands(page: str) -> list[list[str]]:
    """What a reader types, less the installing, for this Python's programs."""
    lines = "".join(_SHELL.findall((_DOCS / page).read_text())).splitlines()
    own = {name: str(Path(sys.executable).with_name(name)) for name in ("arena", "python")}
    return [
        [own.get(program, program), *arguments]
        for program, *arguments in map(shlex.split, lines)
        if program != "pip"
    ]


def output_of(*command: object) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{shlex.join(words)} failed: {done.stdout}{done.stderr}")
    return done.stdout
