"""Drives Arena as its users do: the real command, in a folder of its own."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import textwrap
import time
import zipfile
from pathlib import Path

import forked
import psutil
import pytest

import arena

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
PLUGIN = ROOT / "docs" / "pebbles"
ARENA = str(Path(sys.executable).with_name("arena"))
PLAYOFFS = ["playoff", "playoff-match", "playoff-difference", "playoff-sum-or-difference"]
COMBINATIONS = ["combination", "combination-turnover", "combination-piles"]
GAMES = PLAYOFFS + COMBINATIONS
PORTABLE = sys.platform != "linux" or os.environ.get("ARENA_BACKEND") == "portable"
CONFINED = "--sandbox auto" if PORTABLE else "--sandbox require"

FIRST = "def play(state):\n    return state.legal_moves[0]\n"
LAST = "def play(state):\n    return state.legal_moves[-1]\n"
RANDOM = "import random\n\ndef play(state):\n    return random.choice(state.legal_moves)\n"
SLOW = """
    import random, time

    def play(state):
        until = time.process_time() + 0.001
        while time.process_time() < until:
            pass
        return random.choice(state.legal_moves)
"""


def words(arguments):
    """A first argument with spaces in it is split, so that a test can read like a command."""
    first, *rest = arguments
    return [*first.split(), *map(str, rest)]


class Shell:
    def __init__(self, folder):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if name != "FORCE_COLOR"}
        self.env["COLUMNS"] = "80"
        self.started = []
        self.starts_afresh = False  # whether even an ordinary command gets a new Python

    def __call__(self, *arguments, status=0, **options):
        command = [ARENA, *words(arguments)]
        options.setdefault("input", "")
        if not self.starts_afresh and forked.can_run(command, self.env, options):
            done = forked.run(command, self.folder, self.env, options["input"], timeout=280)
        else:
            done = subprocess.run(
                command, **self._setting(), capture_output=True, timeout=280, **options
            )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def refusal(self, *arguments, status=2, **options):
        """The error line of a command that must fail."""
        done = self(*arguments, status=status, **options)
        assert done.stdout == ""
        [line] = [line for line in done.stderr.splitlines() if line.startswith("Error:")]
        return line

    def submit(self, *arguments, status=0):
        """The rows of `arena submit`, for PLAY-OFF."""
        done = self("submit --game playoff --format json", *arguments, status=status)
        return json.loads(done.stdout)

    def start(self, *arguments, **options):
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
        process = psutil.Popen(
            [ARENA, *words(arguments)],
            **self._setting(),
            **piped | options,
        )
        self.started.append(process)
        return process

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def inject(self, command_line, code):
        """Plant a system's fault: run code first in each Python with this on its command line."""
        body = textwrap.indent(textwrap.dedent(code), "    ")
        source = f"import sys\nif {command_line!r} in ' '.join(sys.orig_argv):\n{body}"
        self.env["PYTHONPATH"] = str(self.write(".injected/sitecustomize.py", source).parent)

    def opened(self, run=None):
        with contextlib.chdir(self.folder):
            return arena.open_run(run)

    def matches(self, run=None):
        return list(self.opened(run).matches())

    def report(self, run=None):
        return self.opened(run).report()

    def ranking(self, run=None):
        return {row["bot"]: row for row in self.report(run)["games"][0]["ranking"]}

    def stop_all(self):
        for process in self.started:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            process.communicate()
        self.started.clear()

    def _setting(self):
        return {"cwd": self.folder, "env": self.env, "text": True}


def zipped(path, members):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(zip_of(members))
    return path


def zip_of(members):
    """A zip's bytes. `members` may be pairs, since a name can come twice."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, data)
    return file.getvalue()


def tar_of(members, mode="w:gz"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, data in members.items():
            info, data = tarfile.TarInfo(name), data.encode() if isinstance(data, str) else data
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def notebook_of(*sources):
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": []}, *cells]})


def snapshot(folder):
    """Every file's bytes, less any lock, and the index that SQLite rebuilds for a killed run."""
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not path.name.endswith(("-shm", ".lock"))
    }


def faults_of(matches, bot):
    return [fault for match in matches for fault in match["faults"] if fault["bot"] == bot]


def unnumbered(matches):
    return [match | {"match": None} for match in matches]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def stored(folder):
    """How many matches a run, perhaps a live one, has stored."""
    return len(arena.open_run(folder).matches()) if (folder / "run.sqlite").exists() else 0


def all_gone(processes):
    def gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(gone, processes))


def install_plugin(source, target):
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    command += ["--no-build-isolation", "--target", target, source]
    subprocess.run(command, check=True, capture_output=True)


def needs(*programs):
    """A mark that skips a test where a toolchain is not installed."""
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"{', '.join(missing)} is not installed")


needs_full_sandbox = pytest.mark.skipif(PORTABLE, reason="the portable back end cannot do this")
needs_core = pytest.mark.skipif(not arena.compiled, reason="the compiled core is not in use")
