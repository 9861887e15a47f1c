"""A run in a folder that is not on a local disk: here a FUSE mount that the test makes."""

import shutil
import subprocess

import pytest
from support import SLOW, stored, wait_for

FIELD = "slow.py greedy --rounds 80 --seed 1"


@pytest.fixture
def share(sh):
    for name in ("server", "my share"):
        (sh.folder / name).mkdir()
    mount = ["bindfs", "--no-allow-other", "-o", "direct_io", "server", "my share"]
    if not shutil.which("bindfs") or subprocess.run(mount, cwd=sh.folder).returncode:
        pytest.skip("needs bindfs, and leave to mount a FUSE file system")
    yield sh.folder / "my share"
    sh.stop_all()
    subprocess.run(["fusermount", "-uz", sh.folder / "my share"], check=True)


@pytest.mark.slow
def test_a_run_plays_is_read_and_resumes_where_wal_cannot_work(sh, share):
    sh.write("slow.py", SLOW)
    run = sh.start(f"run {FIELD} --out", share / "run")
    wait_for(lambda: stored(share / "run"))
    assert not (share / "run/run.sqlite-wal").exists()
    run.kill()
    run.wait()
    sh("resume", share / "run")
    sh(f"run {FIELD} --out local")
    assert sh("export", share / "run").stdout == sh("export local").stdout
