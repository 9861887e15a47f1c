"""What most commands would do first, done once in the Python that `forked.py` copies."""

import contextlib
import io
import os
import re
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it, before it imports NumPy

import typer.main

import arena
from arena import installed
from arena.cli import app
from arena.play import cores
from arena.report.html.rendering import environment_for

# Starting referees is most of a small run, so a test that wants two says so with --workers.
cores.usable_cores = lambda: 1
# These are the same for every command. A test that installs a package gets a new Python.
installed.entry_points = cache(installed.entry_points)
typer.main.get_command = cache(typer.main.get_command)

home = Path(arena.__file__).parent
for path in sorted(home.rglob("[a-z]*.py")):
    name = ".".join(path.relative_to(home.parent).with_suffix("").parts)
    if not re.search(r"\.(rl|server|testing)\b|dask|windows|alone", name):
        import_module(name)
for library in ("dateutil.parser", "filelock", "msgspec"):
    import_module(library)
for environment in (environment_for(), environment_for("arena.contest.pages")):
    for template in environment.list_templates(["html"]):
        with contextlib.suppress(Exception):  # it needs a filter that its page adds
            environment.get_template(template)
with contextlib.suppress(Exception):  # Typer imports more when it first reads a number
    app(["run", "--rounds", "x"], standalone_mode=False)
with (
    tempfile.TemporaryDirectory() as folder,
    contextlib.chdir(folder),
    contextlib.redirect_stdout(io.StringIO()),
    contextlib.redirect_stderr(io.StringIO()),
):  # so that whatever a run and its report import or work out on first use is there
    arena.run(["random", "greedy"], rounds=2)
    app(["report"], standalone_mode=False)
