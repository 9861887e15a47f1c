"""Losing the progress line, or the whole terminal, ends no run."""

import os
import pty
import signal

import pytest
from support import SLOW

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
