"""An author's and an organiser's commands, on any system: `everyday.py FOLDER COMMAND...`.

COMMAND starts Arena. FOLDER is made, and is left with `export.jsonl`, which must be the same on
every system, and with a run and a contest for another system to open.
"""

import json
import subprocess
import sys
from pathlib import Path

FOLDER, ARENA = Path(sys.argv[1]), sys.argv[2:]
DICE = "import random\r\n\r\ndef play(state):\r\n    return random.choice(state.legal_moves)\r\n"
FAULTS = {
    "crashes": ("def play(state):\n    raise ValueError('\u674e')\n", "ValueError: \u674e"),
    "sleeps": ("import time\ndef play(state):\n    time.sleep(600)\n", "timeout"),
    "spins": ("def play(state):\n    while True:\n        pass\n", "timeout"),
    "grows": (
        "import time\nheld = []\ndef play(state):\n    for _ in range(60):\n"
        "        held.append(b'x' * 2**23)\n        time.sleep(0.02)\n",
        "memory",
    ),
}


def arena(line, status=0, typed=""):
    print("arena", ascii(line), flush=True)
    done = subprocess.run(
        [*ARENA, *line.split()], cwd=FOLDER, input=typed.encode(), capture_output=True, timeout=300
    )
    assert done.returncode == status, done
    return done.stdout.decode()


def expect(words, text):
    assert words in text, (words, text)


def write(name, text):
    (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
    (FOLDER / name).write_bytes(text.encode())


def author():
    expect("\u00e9lan", arena("new \u00e9lan"))
    expect("passed", arena("check \u00e9lan.py --game playoff"))
    write("dice.py", DICE)
    arena("run \u00e9lan.py dice.py greedy --rounds 20 --seed 1 --workers 2 --out run")
    write("export.jsonl", export := arena("export run"))
    matches = [json.loads(line) for line in export.splitlines()]
    assert len(matches) == 60, matches
    assert not any(match["faults"] for match in matches), matches
    arena("resume run")
    expect("\u00e9lan", arena("report run --format csv"))
    first = next(match["match"] for match in matches if "dice" in match["players"])
    expect("are the same as in the match", arena(f"replay run --match {first} --debug dice"))
    expect("greedy", arena("duel greedy dice.py --max-matches 10"))
    expect("greedy", arena("play greedy --seed 1", typed="q\n"))
    for name, (source, words) in FAULTS.items():
        if name == "grows" and ARENA[0] == "wine":
            print("Not tried: the memory limit, which Wine's Job Objects do not enforce.")
            continue
        write(f"{name}.py", source)
        seconds = 10 if name == "grows" else 0.3
        limits = f"--game playoff --move-time {seconds} --memory 200"
        expect(words, arena(f"check {name}.py {limits}", status=1))


def organiser():
    write("roster.csv", "id,name,team\r\ns1,Student One,Owls\r\ns2,Student Two,Aux\r\n")
    write("inbox/Owls.py", DICE)
    write("inbox/s2.py", "def play(state):\n    return state.legal_moves[0]\n")
    arena("contest init --game playoff --roster roster.csv --baseline random")
    with (FOLDER / "arena.toml").open("a") as settings:
        settings.write("\nmatches = 8\n")
    arena("submit inbox")
    arena("contest play")
    expect("Owls", arena("contest standings"))
    arena("contest feedback --out feedback")
    arena("contest final --rounds 4 --baseline-deals 2")
    arena("contest publish")
    arena("contest similar")
    expect("Student Two", arena("contest grades"))
    arena("contest backup backup.zip")
    expect("Owls", (FOLDER / "site/index.html").read_text(encoding="utf-8"))


FOLDER.mkdir()
author()
organiser()
