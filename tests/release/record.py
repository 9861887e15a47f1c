"""Records what a release does, for the tests beside this file to hold later releases to.

    python tests/release/record.py FOLDER EDITABLE_ARENA

Run it with the release's own Python, with FOLDER's `plugin` installed. EDITABLE_ARENA is the
`arena` command of an editable install of that release, which gives its bots other digests.
A release's folder is recorded once, and never again.
"""

import contextlib
import json
import pickle
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import surface

import arena

ARENA = str(Path(sys.executable).with_name("arena"))
GAMES = [name for name in arena.game_names() if name != "pebbles"]
HOUSE = "random greedy minimax mcts perfect"
MIXED = "dice.py flaky.py broken.py pair greedy"
COMMANDS = {
    "every-game": f"run {HOUSE} dice.py --game {','.join(GAMES)} --rounds 2 --seed 1",
    "killed": f"run {MIXED} --rounds 40 --seed 2",
    "first-round": f"run {MIXED} random --rounds 3 --seed 3",
    "duel": "duel minimax dice.py --seed 4",
    "gauntlet": "run random greedy perfect --gauntlet dice.py --rounds 30 --seed 5",
    "deals": "run dice.py flaky.py greedy --deals deals.txt --rounds 8 --seed 6",
    "plugin": "run grabber dice.py minimax --game pebbles --rounds 20 --seed 7",
}


def record_run(folder, name, program):
    case = folder / "runs" / name
    case.mkdir(parents=True)

    def call(*words):
        return subprocess.check_output([program, *map(str, words)], cwd=folder / "inputs")

    words = COMMANDS[name].split()
    call(*words, "--out", case / "whole")
    if name == "killed":
        command = [program, *words, "--workers", "1", "--out", case / "cut"]
        kill_midway(command, folder / "inputs", case / "cut")
    else:
        call(*words, "--max-time", "0.01", "--out", case / "cut")
    if name == "first-round":  # as Ctrl-C leaves it, with most pairs still to meet
        with contextlib.closing(sqlite3.connect(case / "cut/run.sqlite")) as database, database:
            database.execute("DELETE FROM matches WHERE match NOT IN (1, 2, 6, 7, 15)")
    (case / "command.txt").write_text(COMMANDS[name] + "\n")
    for run in ("whole", "cut"):
        (case / f"{run}.jsonl").write_bytes(call("export", case / run))
        report = json.loads(call("report", case / run, "--format", "json"))
        (case / f"{run}.json").write_text(json.dumps(report) + "\n")
        for unneeded in ("report.html", "arena.log", "run.sqlite-shm"):
            (case / run / unneeded).unlink(missing_ok=True)


def kill_midway(command, inputs, run):
    """SIGKILL leaves the matches in SQLite's write-ahead log, beside the database."""
    with subprocess.Popen(command, cwd=inputs) as process:
        log = run / "run.sqlite-wal"
        while not log.exists() or log.stat().st_size < 45_000:
            time.sleep(0.001)
        process.kill()


def main(folder, editable):
    shutil.rmtree(folder / "runs", ignore_errors=True)
    for name in COMMANDS:
        record_run(folder, name, editable if name == "killed" else ARENA)
    states = {name: list(surface.sample_states(name)) for name in GAMES}
    moves = {name: [state.legal_moves for state in states[name]] for name in GAMES}
    (folder / "states.pickle").write_bytes(pickle.dumps((states, moves)))
    described = {
        "states": {name: list(map(surface.views, states[name])) for name in GAMES},
        "functions": surface.functions(),
        "members": {key: value for key, value in surface.members().items() if key != "pebbles"},
        "names": sorted(surface.names()),
        "commands": surface.commands(),
    }
    for name, value in described.items():
        (folder / f"{name}.json").write_text(json.dumps(value, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2])
