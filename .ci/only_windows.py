"""What can go wrong only on Windows: `only_windows.py SHARE`, where SHARE is an empty one."""

import json
import multiprocessing
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from arena.play.local_pool import readable
from arena.store.connection import is_network_folder

# Wine cannot start a process in a share, so it goes there itself.
ARENA_IN = "import os, sys; os.chdir(sys.argv.pop(1)); from arena.cli import main; main()"


def arena(folder, line):
    command = [sys.executable, "-c", ARENA_IN, folder, *line.split()]
    done = subprocess.run(command, input=b"", capture_output=True, timeout=300)
    assert done.returncode == 0, done
    return done.stdout.decode()


def a_run_and_a_contest_on_a_share(folder):
    folder.mkdir()
    (folder / "owls.py").write_text("def play(state):\n    return state.legal_moves[0]\n")
    arena(folder, "run owls.py random --rounds 3 --out run")
    assert len(arena(folder, "export run").splitlines()) == 3
    arena(folder, "contest init --game playoff --baseline random")
    arena(folder, "submit owls.py")
    assert "owls" in arena(folder, "contest standings")
    # SQLite's header says whether it uses WAL, which is not safe there.
    assert (folder / "contest.sqlite").read_bytes()[18:20] == b"\1\1"
    assert is_network_folder(folder) and not is_network_folder(Path.home())


def a_referee_that_dies(folder):
    """Its bot, which nothing confines here, ends it once."""
    source = f"""
import os, signal

def play(state):
    with open({str(folder / "run/arena.log")!r}) as log:
        if "died" not in log.read():
            os.kill(os.getppid(), signal.SIGTERM)
    return state.legal_moves[0]
"""
    (folder / "ender.py").write_text(source)
    arena(folder, "run ender.py random --rounds 3 --workers 1 --out run")
    assert "died" in (folder / "run/arena.log").read_text()
    matches = [json.loads(line) for line in arena(folder, "export run").splitlines()]
    assert [match["faults"] for match in matches] == [[]] * 3


def more_referees_than_one_wait_can_take():
    ours, theirs = zip(*(multiprocessing.Pipe() for _ in range(130)), strict=True)
    assert readable(ours, 0.05) == []
    threading.Timer(0.2, theirs[-1].send, ["last"]).start()
    assert readable(ours, 60) == [ours[-1]]
    theirs[0].close()
    assert readable(ours, 0) == [ours[0], ours[-1]]
    assert ours[-1].recv() == "last"


a_run_and_a_contest_on_a_share(Path(sys.argv[1], "caf\u00e9 #1 100%"))
a_referee_that_dies(Path(tempfile.mkdtemp()))
more_referees_than_one_wait_can_take()
print("What only Windows needs works.")
