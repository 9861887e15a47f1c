"""Records what a release does, for the tests beside this file to hold later releases to.

    PYTHONPATH=tests python tests/release/record.py FOLDER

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
from pathlib import Path

import surface
from contests import Server
from support import Shell, wait_for

import arena

ARENA = str(Path(sys.executable).with_name("arena"))
MANUAL = "".join(page.read_text() for page in Path("docs").glob("*.md"))
COMMANDS = {"spiel": "run dice.py random --game openspiel:kuhn_poker --rounds 6 --seed 4"}
ROSTER = "id,name,team\ns901,Student One,Owls\ns902,Student Two,Owls\ns903,Student Three,Foxes\n"
CONTEST = """\
submit ../inputs/week.zip --at 2001-02-01T12:00Z
contest assign 7 s903
submit ../inputs/week.zip --at 2001-02-01T12:00Z
submit ../inputs/picky.py --team Owls --at 2001-02-02T12:00Z
contest announce Welcome.
contest play
contest final --rounds 4 --baseline-deals 2
contest publish
contest restore Owls 1 --at 2001-02-03T12:00Z
contest play
"""
CONTEST_REPORTS = ("standings", "versions", "grades", "finals", "links", "log")
PAGES = ("api/v1/versions", "api/v1/duels/1", "api/v1/matches")


def call(folder, *words, within="inputs"):
    return subprocess.check_output([ARENA, *map(str, words)], cwd=folder / within)


def record_run(folder, name):
    call(folder, *COMMANDS[name].split(), "--out", folder / name)
    (folder / f"{name}.jsonl").write_bytes(call(folder, "export", folder / name))


def as_a_team(contest):
    """What only the site can store: a note and a duel. Returns what its API then says."""
    server = Server(sh := Shell(contest))
    try:
        client, csrf = server.signed_in("s901")
        first, *_, last = [each["id"] for each in server.client("s901").get(PAGES[0]).json()]
        client.post(f"/me/comment/{last}", data={"csrf": csrf, "comment": "Back to dice."})
        team = server.client("s901")
        team.post("api/v1/duels", json={"version": first, "against": "random"})
        wait_for(lambda: team.get(PAGES[1]).json()["status"] == "done")
        return {page: team.get(page).json() for page in PAGES}
    finally:
        server.process.terminate()
        server.process.wait()
        sh.stop_all()
        server.log.unlink()


def record_contest(folder):
    """One that is over, and what its commands print."""
    (contest := folder / "contest").mkdir()
    (contest / "roster.csv").write_text(ROSTER)
    (contest / "arena.toml").write_text(
        'name = "Trial cup"\ngame = "playoff"\nbaselines = ["random"]\nmatches = 8\n'
        'roster = "roster.csv"\ndeadline = "2001-03-01 12:00"\ntimezone = "UTC"\n'
        "mark = { beats_random = 40, rank = 60 }\n"
    )
    for command in CONTEST.splitlines():
        subprocess.run([ARENA, *command.split()], cwd=contest)  # the first leaves one unmatched
    (folder / "pages.json").write_text(json.dumps(as_a_team(contest)) + "\n")
    printed = {
        name: json.loads(call(folder, "contest", name, "--format", "json", within="contest"))
        for name in CONTEST_REPORTS
    }
    (folder / "contest.json").write_text(json.dumps(printed) + "\n")
    for unneeded in ("site", ".server"):
        shutil.rmtree(contest / unneeded)


def main(folder):
    for name in COMMANDS:
        record_run(folder, name)
    record_contest(folder)
    for unneeded in ("report.html", "arena.log", "run.sqlite-shm", ".lock", ".site.lock"):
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
