"""A run in a folder that is not on a local disk: here a FUSE mount that the test makes."""

import os
import shutil
import subprocess
import sys

import pytest
from support import SLOW, stored, wait_for

import arena
from arena.store.writer import Writer

FIELD = "slow.py greedy --rounds 150 --seed 1"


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


def test_a_reader_undoes_what_a_killed_writer_left_half_done(sh):
    sh("run random greedy --rounds 300 --out run")
    before = sh.matches("run")
    program = (
        "import os, sqlite3; c = sqlite3.connect('run/run.sqlite');"
        "c.execute('PRAGMA cache_size=1');"
        "c.execute('UPDATE matches SET record = zeroblob(999)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=sh.folder, check=True)
    assert os.path.getsize(sh.folder / "run/run.sqlite-journal")
    assert sh.matches("run") == before


def test_a_writer_notices_another_that_no_lock_kept_out(sh):
    sh("run random greedy --rounds 2 --out run")
    with Writer(sh.folder / "run") as one, Writer(sh.folder / "run") as other:
        one.add([one.record(1)._replace(match=3)])
        with pytest.raises(arena.ArenaError, match="Another program is writing"):
            other.add([other.record(1)._replace(match=4)])
    assert len(sh.matches("run")) == 3
