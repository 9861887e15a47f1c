"""Runs one build on Windows: limited in time and memory by a Job Object, and not confined."""

import sys

assert sys.platform == "win32"

import os
import subprocess
import tempfile

from arena.sandbox.building.supervisor import MEGABYTES, MOST_PRINTED, WALL_SECONDS, BuildOrder
from arena.sandbox.windows_job import JobObject


def supervise(order: BuildOrder) -> tuple[int, str, str]:
    """As `supervisor.supervise`."""
    own = dict.fromkeys(("TEMP", "TMP", "LOCALAPPDATA"), order.environment["TMPDIR"])
    environment = os.environ | order.environment | own | {"PATH": os.environ.get("PATH", "")}
    with tempfile.TemporaryFile() as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        folder, problem = os.path.join(order.folder, "src", order.within), ""
        try:
            job = JobObject(order.command, MEGABYTES, cwd=folder, env=environment, **streams)
        except OSError as error:
            return 127, "", f"error: the build cannot be started: {error.strerror}"
        try:
            job.process.wait(WALL_SECONDS)
        except subprocess.TimeoutExpired:
            problem = f"it took more than {WALL_SECONDS} s"
        finally:
            status = job.close()
        output.seek(0)
        return (
            status,
            problem,
            output.read(MOST_PRINTED).decode("utf-8", "replace").replace("\r\n", "\n"),
        )
