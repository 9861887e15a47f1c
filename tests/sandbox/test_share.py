"""No bot takes what another needs of the machine."""

import contextlib
import time

import psutil
import pytest
from support import FIRST

from arena.sandbox import machine


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/memory.max": "5000000", "a/b/memory.max": "max"}),
        ("4:memory:/x", {"memory/x/memory.limit_in_bytes": "5000000\n"}),
    ],
)
def test_a_containers_memory_limit_counts(sh, membership, files):
    sh.write("proc/self/cgroup", membership)
    for name, text in files.items():
        sh.write(f"sys/fs/cgroup/{name}", text)
    assert machine.usable_memory(sh.folder) == 5_000_000


def test_a_containers_limit_on_processes_counts(sh):
    sh.write("proc/self/cgroup", "0::/a/b")
    for name, text in {"a": ("100", "70"), "a/b": ("max", "5")}.items():
        sh.write(f"sys/fs/cgroup/{name}/pids.max", text[0])
        sh.write(f"sys/fs/cgroup/{name}/pids.current", text[1])
    assert machine.spare_threads(sh.folder) == 30


@pytest.mark.slow
def test_idle_bots_keep_to_the_share_however_many_workers_there_are(sh):
    sh.inject(
        "bin/arena", "from arena.sandbox import machine\nmachine.usable_memory = lambda: 1200 << 20"
    )
    for number in range(8):
        sh.write(f"bots/heavy{number}.py", 'TABLE = b"x" * (60 << 20)\n' + FIRST)
    run, most = sh.start("run bots --rounds 2 --workers 4"), 0
    while run.poll() is None:
        with contextlib.suppress(psutil.Error):
            for server in [each for referee in run.children() for each in referee.children()]:
                most = max(most, len(server.children()))
        time.sleep(0.02)
    assert (run.returncode, most) == (0, 2)  # 150 MB holds just the two that are playing


def test_one_bots_threads_cost_its_rival_nothing(sh):
    sh.inject("bin/arena", "from arena.sandbox import machine\nmachine.spare_threads = lambda: 136")
    sh.write(
        "hog.py",
        """
        import contextlib, threading
        threading.stack_size(2**16)

        def play(state):
            with contextlib.suppress(RuntimeError):
                while threading.active_count() < 255:
                    threading.Thread(target=threading.Event().wait, daemon=True).start()
            print(threading.active_count())
            return state.legal_moves[0]
        """,
    )
    sh.write(
        "sound.py",
        """
        from concurrent.futures import ThreadPoolExecutor

        def play(state):
            with ThreadPoolExecutor(1) as pool:
                return pool.submit(lambda: state.legal_moves[0]).result()
        """,
    )
    done = sh("run hog.py sound.py --rounds 4 --workers 2 --out run")
    if sh.report("run")["sandbox"] != "full":
        pytest.skip("only the full sandbox can hold up a thread")
    assert "play goes on with 1 worker" in done.stderr
    assert set((sh.folder / "run/logs/hog.log").read_text().split()) == {"42"}
    assert [match["faults"] for match in sh.matches("run")] == [[]] * 4


def test_too_few_processes_for_one_match_is_a_clear_error(sh):
    sh.inject("bin/arena", "from arena.sandbox import machine\nmachine.spare_threads = lambda: 9")
    assert "ulimit -u" in sh.refusal("run random greedy", status=1)
