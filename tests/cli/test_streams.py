"""Losing the progress line, or the whole terminal, ends no run."""

import contextlib
import os
import pty
import signal

import pytest
from support import FIRST, SLOW

RUN = "run slow.py greedy --rounds 40 --workers 1 --out run"


@pytest.fixture(autouse=True)
def slow(sh):
    sh.write("slow.py", SLOW)


def finished(sh, run):
    return (
        run.wait() == 0
        and (sh.folder / "run/report.html").exists()
        and sh.report("run")["complete"]
    )


def test_a_pipe_that_closes(sh):
    reading, writing = os.pipe()
    os.close(reading)
    run = sh.start(RUN, stdout=writing, stderr=writing)
    os.close(writing)
    assert finished(sh, run)


def test_streams_that_were_never_open(sh):
    assert finished(sh, sh.start(RUN, preexec_fn=lambda: os.closerange(0, 3)))


def test_a_terminal_that_goes(sh):
    sh.env["TERM"] = "xterm"
    terminal, far_end = pty.openpty()
    run, seen = sh.start(RUN, stdin=far_end, stdout=far_end, stderr=far_end), b""
    os.close(far_end)
    while b"Playing" not in seen:
        seen += os.read(terminal, 4096)
    os.close(terminal)
    os.killpg(run.pid, signal.SIGHUP)
    assert finished(sh, run)


def test_a_long_wait_with_no_bar_shows_a_sign_of_life_and_wipes_it(sh):
    sh.env["TERM"] = "xterm"
    sh.write("nap.py", f"import time\ntime.sleep(1.6)\n{FIRST}")
    terminal, far_end = pty.openpty()
    check = sh.start("check nap.py --game playoff", stdout=far_end, stderr=far_end)
    os.close(far_end)
    seen = b""
    with contextlib.suppress(OSError), open(terminal, "rb", buffering=0) as screen:
        while more := screen.read(4096):
            seen += more
    assert check.wait() == 0 and b"Working, for " in seen
    left = [line.rpartition(b"\x1b[2K")[2] for line in seen.split(b"\n")]
    assert not any(b"Working" in line for line in left)
