"""Records what a release does, for the tests beside this file to hold later releases to.

    python tests/release/record.py FOLDER

Run it with the release's own Python. FOLDER's `inputs` holds the bots that the commands name.
A release's folder is recorded once, and never again. Choose commands that use what is new in it.
"""

import json
import pickle
import shutil
import subprocess
import sys
import time
from pathlib import Path

import surface

import arena

ARENA = str(Path(sys.executable).with_name("arena"))
COMMANDS = {
    "adaptive": "run dice.py picky.py greedy random --pairing adaptive --rounds 12 --seed 1",
    "swiss": "run dice.py picky.py greedy random perfect --pairing swiss --rounds 6 --seed 2",
    "knockout": "run dice.py picky.py greedy random perfect --pairing knockout --rounds 4 --seed 3",
    "killed": "run dice.py new=picky.py old=picky.py --set new.care=0.9 --rounds 300 --seed 4",
}
TUNE = "tune picky.py --matches 64 --duel-matches 20 --seed 5"


def call(folder, *words):
    return subprocess.check_output([ARENA, *map(str, words)], cwd=folder / "inputs")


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


def main(folder):
    for name in COMMANDS:
        record_run(folder, name)
    record_tune(folder)
    for unneeded in ("report.html", "arena.log", "run.sqlite-shm"):
        for path in folder.rglob(unneeded):
            path.unlink()
    games = arena.game_names()
    states = {name: list(surface.sample_states(name)) for name in games}
    moves = {name: [state.legal_moves for state in states[name]] for name in games}
    (folder / "states.pickle").write_bytes(pickle.dumps((states, moves)))
    described = {
        "functions": surface.functions(),
        "members": surface.members(),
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
