"""Runs a command in a copy of a Python that has already imported Arena.

Starting Python and importing take longer than most commands do. A copy is still a process of its
own, with its own folder, environment, streams and signals, and it starts referees as usual.
"""

import atexit
import contextlib
import multiprocessing.forkserver
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_READ_AT_START = ("PYTHON", "LC_", "LANG", "LD_", "TZ", "TMPDIR", "ARENA_PURE", "ARENA_BACKEND")
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["forked", "warm"])


def _at_start(environment):
    return {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}


def can_run(command, env, options):
    return (
        _at_start(env) == _at_start(os.environ)
        and options.keys() == {"input"}
        and not any(word.startswith("--debug") for word in command)  # it starts Python again
    )


def run(command, cwd, env, typed, timeout):
    with contextlib.chdir(Path(__file__).parent):  # where it looks for what to preload
        multiprocessing.forkserver.ensure_running()
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_text(typed)
        process = _CONTEXT.Process(target=_be_the_command, args=(command, cwd, env, streams))
        process.start()
        process.join(timeout)
        process.kill()
        process.join()
        printed = [path.read_text() for path in streams[1:]]
    return subprocess.CompletedProcess(command, process.exitcode, *printed)


def _be_the_command(command, cwd, env, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(streams):
        with open(path, "ab" if number else "rb") as file:
            os.dup2(file.fileno(), number)
    sys.argv, sys.stdin = command, open(0, closefd=False)  # noqa: SIM115

    from arena.cli import main

    try:
        main()
    finally:
        atexit._run_exitfuncs()  # multiprocessing would leave without them
