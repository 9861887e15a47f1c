"""How fast a class's download is checked and entered."""

import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import ARENA, INSTANT, Figure, at_most, cost_of

_AUTHORS = 200


def submitting() -> Iterator[Figure]:
    with zipfile.ZipFile("download.zip", "w") as download:
        for author in range(_AUTHORS):
            download.writestr(f"Author {author}_{author}_assignsubmission_file/bot.py", INSTANT)
    for label, options in (("one rule set", ["--game", "combination"]), ("all seven", [])):
        cost = cost_of(ARENA, "submit", "download.zip", "--replace", *options)
        yield at_most(f"{_AUTHORS} entries, checked on {label}", cost.seconds, 60, "{:.0f} s")


def go_builds() -> Iterator[Figure]:
    """From an empty cache. Before Go 1.20, its library came compiled."""
    yield Figure("the toolchain", subprocess.check_output(["go", "version"], text=True).strip())
    for name in ("first", "second"):
        cost_of(ARENA, "new", name, "--language", "go")
        cache = f"ARENA_CACHE={Path('cache').absolute()}"
        cost = cost_of("/usr/bin/env", cache, ARENA, "check", f"{name}.go", "--game", "playoff")
        yield Figure(f"checking the {name} Go entry, with its build", f"{cost.seconds:.1f} s")
