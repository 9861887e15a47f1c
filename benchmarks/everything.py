"""Each command, library call and page, for a class of 30 and one of 300."""

import contextlib
import json
import os
import pty
import re
import shlex
import subprocess
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

import arena
from benchmarks.bench import ARENA, INSTANT, Figure
from benchmarks.contest import start_contest
from benchmarks.server import Server

SIZES = 30, 300
_GAME = "combination-piles"
COMMANDS = """\
submit ../week1.zip
contest play
submit ../week2.zip
contest play
contest standings
contest versions
contest extend s1 --until 2099-01-01
contest decide s2 --version 2 --late
contest restore s3 1
contest withdraw s4
contest recheck
contest freeze
contest freeze --undo
contest announce Hello
contest links
contest similar
contest final --dry-run
contest final --pairing swiss --rounds 10
contest finals
contest publish
contest restore s5 1
contest final --reuse 1 --team s5
contest grades
contest grades --gradebook canvas
contest feedback
contest log
contest backup ../backup.zip
run ../week1.zip --rounds 20 --pairing adaptive --out ../run
resume ../run
report ../run
report ../run --head-to-head
report ../run --format html
export ../run
export ../run --moves
replay ../run --match 7
review ../run --bot "Student 7" --losses 4
new mine
check mine.py
duel mine.py random --out ../duel
solve "3 7 2" --game playoff
check-game pig
bots
games --all
"""
PAGES = """/ /rules /enter /play /manual-bots /final /finale /matches/9 /teams/TEAM
/teams/TEAM?result=lost /me /me/matches.jsonl /api/v1/standings /api/v1/versions /api/v1/matches
/organiser /organiser/teams/TEAM /organiser/final /organiser/links.csv /organiser/marks.csv"""


def everything() -> Iterator[Figure]:
    """In brackets is a command's longest silence at a terminal, if that is over two seconds."""
    columns = []
    for people in SIZES:
        Path(str(people)).mkdir()
        with contextlib.chdir(str(people)):
            columns.append(list(_for_a_class(people)))
    for cells in zip(*columns, strict=True):
        yield Figure(cells[0][0], "; ".join(figure for _, figure in cells))


def _for_a_class(people: int) -> Iterator[tuple[str, str]]:
    start_contest(folder := Path("course"), people, game=_GAME, matches=40, deadline="2098-01-01")
    with (folder / "arena.toml").open("a") as file:
        file.write("mark = { beats_random = 50, rank = 50 }\n")
    for week in (1, 2):
        with zipfile.ZipFile(f"week{week}.zip", "w") as download:
            for person in range(people):
                source = f"{INSTANT}\nNUMBER = {person}, {week}\n"
                download.writestr(f"Student {person}_{person}_assignsubmission_file/bot.py", source)
    for command in COMMANDS.splitlines():
        yield f"`arena {command}`", _at_a_terminal(command, folder)
    run = arena.open_run("run")
    calls: dict[str, Callable[[], object]] = {
        "open_run": partial(arena.open_run, "run"),
        "Run.ranking": run.ranking,
        "Run.report": run.report,
        "Run.matches": run.matches,
        "resume": partial(arena.resume, "run"),
        "run": partial(arena.run, ["week1.zip"], games=_GAME, rounds=2, pairing="swiss"),
        "duel": partial(arena.duel, "greedy", "random", game=_GAME),
    }
    for name, call in calls.items():
        yield f"`arena.{name}`", f"{_seconds(call):.2f} s"
    yield from _pages(folder)


def _seconds(call: Callable[[], object]) -> float:
    began = time.monotonic()
    call()
    return time.monotonic() - began


def _at_a_terminal(command: str, folder: Path) -> str:
    (ours, theirs), times, said = pty.openpty(), [time.monotonic()], b""
    words, env = [ARENA, *shlex.split(command)], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(words, cwd=folder, env=env, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while said := (said + os.read(ours, 2**16))[-2000:]:
                times.append(time.monotonic())
    os.close(ours)
    if process.returncode:
        raise RuntimeError(f"{command} failed: {said.decode(errors='replace')}")
    times.append(time.monotonic())
    silence = max(later - earlier for earlier, later in pairwise(times))
    return f"{times[-1] - times[0]:.1f} s" + f" ({silence:.1f} s)" * (silence > 2)


def _pages(folder: Path) -> Iterator[tuple[str, str]]:
    """The median of five."""
    links = subprocess.check_output(
        [ARENA, "contest", "links", "--organiser", "--format", "json"], cwd=folder
    )
    organiser = {"Authorization": f"Bearer {json.loads(links)[0]['token']}"}
    with Server(folder) as server:
        team = re.findall(r'href="/teams/([^"]+-[^"]+)"', server.get("/", 0).text)[0]
        own = {"Authorization": f"Bearer {server.links[0].token}"}
        for page in PAGES.split():
            headers = organiser if page.startswith("/organiser") else own
            ask = partial(server.client.get, page.replace("TEAM", team), headers=headers)
            times = [ask().raise_for_status().elapsed.total_seconds() for _ in range(5)]
            yield f"`{page}`", f"{1000 * median(times):.0f} ms"
