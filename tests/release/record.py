"""Records what a release does, for the tests beside this file to hold later releases to.

    python tests/release/record.py FOLDER

Run it in the release's checkout, with its own Python. FOLDER's `inputs` holds the bots to play.
A release's folder is recorded once, and never again. Choose commands that use what is new in it.
Its lists of names, flags, routes and settings take the place of the last release's.
"""

import json
import pickle
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import surface

import arena

ARENA = str(Path(sys.executable).with_name("arena"))
MANUAL = "".join(page.read_text() for page in Path("docs").glob("*.md"))
COMMANDS = {
    "killed": "run dice.py picky.py greedy --by score --anchor greedy --rounds 150 --seed 4",
}
TUNE = "tune picky.py --matches 64 --duel-matches 20 --seed 5"
ROSTER = "id,name,team\ns901,Student One,Owls\ns902,Student Two,Owls\ns903,Student Three,Foxes\n"
CONTEST = """\
submit ../inputs/dice.py --team Owls --at 2001-02-01T12:00Z
submit ../inputs/picky.py --team Owls --at 2001-02-02T12:00Z
submit ../inputs/dice.py --team Foxes --at 2001-03-02T12:00Z
contest extend Foxes --until 2001-03-03T12:00Z
contest play
contest final --rounds 4 --baseline-deals 4
contest publish
"""
CONTEST_REPORTS = ("standings", "versions", "grades", "finals", "links", "log")


def call(folder, *words, within="inputs"):
    return subprocess.check_output([ARENA, *map(str, words)], cwd=folder / within)


def record_run(folder, name):
    case = folder / "runs" / name
    case.mkdir(parents=True)
    words = COMMANDS[name].split()
    call(folder, *words, "--out", case / "whole")
    if name == "killed":
        command = [ARENA, *words, "--workers", "1", "--out", case / "cut"]
        kill_midway(command, folder / "inputs", case / "cut")
    else:
        call(folder, *words, "--max-time", "0.01", "--out", case / "cut")
    (case / "command.txt").write_text(COMMANDS[name] + "\n")
    for run in ("whole", "cut"):
        (case / f"{run}.jsonl").write_bytes(call(folder, "export", case / run))
        report = json.loads(call(folder, "report", case / run, "--format", "json"))
        (case / f"{run}.json").write_text(json.dumps(report) + "\n")
    shutil.rmtree(case / "whole")  # resuming the other must make it again


def kill_midway(command, inputs, run):
    """SIGKILL leaves the matches in SQLite's write-ahead log, beside the database."""
    with subprocess.Popen(command, cwd=inputs) as process:
        log = run / "run.sqlite-wal"
        while not log.exists() or log.stat().st_size < 45_000:
            time.sleep(0.001)
        process.kill()


def record_tune(folder):
    """One that has stopped halfway through its search, and what it should come to."""
    tune = folder / "tune"
    result = call(folder, *TUNE.split(), "--format", "json", "--out", tune)
    (folder / "tune.json").write_bytes(result)
    shutil.rmtree(tune / "duel")
    (tune / "result.json").unlink()
    probes = (tune / "search.jsonl").read_text().splitlines(keepends=True)
    (tune / "search.jsonl").write_text("".join(probes[: len(probes) // 2]))


def record_contest(folder):
    """One that is over, and what its commands print."""
    (contest := folder / "contest").mkdir()
    (contest / "roster.csv").write_text(ROSTER)
    (contest / "arena.toml").write_text(
        'name = "Trial cup"\ngame = "playoff"\nbaselines = ["random"]\nmatches = 8\n'
        'roster = "roster.csv"\ndeadline = "2001-03-01 12:00"\ntimezone = "UTC"\n'
    )
    for command in CONTEST.splitlines():
        call(folder, *command.split(), within="contest")
    printed = {
        name: json.loads(call(folder, "contest", name, "--format", "json", within="contest"))
        for name in CONTEST_REPORTS
    }
    (folder / "contest.json").write_text(json.dumps(printed) + "\n")
    shutil.rmtree(contest / "site")


def main(folder):
    for name in COMMANDS:
        record_run(folder, name)
    record_tune(folder)
    record_contest(folder)
    for unneeded in ("report.html", "arena.log", "run.sqlite-shm"):
        for path in folder.rglob(unneeded):
            path.unlink()
    games = arena.game_names()
    states = {name: list(surface.sample_states(name)) for name in games}
    moves = {name: [state.legal_moves for state in states[name]] for name in games}
    (folder / "states.pickle").write_bytes(pickle.dumps((states, moves)))
    described = {
        "functions": surface.functions(),
        "members": {
            name: [each for each in listed if re.search(rf"[`.]{each}\b", MANUAL)]
            for name, listed in surface.members().items()
        },
        "names": sorted(surface.names()),
        "commands": surface.commands(),
        "routes": surface.routes(),
        "settings": surface.settings(),
        "expert": {name: surface.expert_moves(name) for name in games if "combination" in name},
    }
    for name, value in described.items():
        (folder / f"{name}.json").write_text(json.dumps(value, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
