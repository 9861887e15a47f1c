"""The system's own limits cost a sound bot nothing, whatever the number of workers."""

import errno
import resource

import pytest
from support import SLOW, faults_of, stored, wait_for

SCARCE = "from arena.sandbox import machine\nmachine.spare_threads = lambda: 136"
POOL = """
    import threading

    def play(state):
        if state.deal == "3 7 2":
            done = threading.Event()
            threads = [threading.Thread(target=done.wait, daemon=True) for _ in range({})]
            for step in (threading.Thread.start, lambda _: done.set(), threading.Thread.join):
                for thread in threads:
                    step(thread)
        return state.legal_moves[0]
"""


@pytest.mark.slow
def test_a_bot_has_the_threads_that_one_worker_could_give_it_and_a_shortage_is_not_reused(sh):
    sh.write("fits.py", POOL.format(20))
    sh.write("wide.py", POOL.format(60))
    sh.write("deals.txt", "3 7 2")
    field = "run fits.py wide.py greedy --deals deals.txt --memory 2000"
    sh.inject("bin/arena", SCARCE)
    sh(f"{field} --workers 4 --out scarce")
    if sh.report("scarce")["sandbox"] != "full":
        pytest.skip("only the full sandbox can hold up a thread")
    matches = sh.matches("scarce")
    assert faults_of(matches, "fits") == []
    assert ["limit on processes" in fault["detail"] for fault in faults_of(matches, "wide")] == [
        True
    ] * 4
    del sh.env["PYTHONPATH"]
    assert "Reused 2 of 6" in sh(f"{field} --reuse scarce --out plenty").stderr
    assert not any(match["faults"] for match in sh.matches("plenty"))


@pytest.mark.slow
def test_a_limit_on_each_processs_cpu_time_forfeits_no_match(sh):
    sh.write("slow.py", SLOW.replace("0.001", "0.02"))
    sh(
        "run slow.py greedy --rounds 24 --workers 1",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (3, 3)),
    )
    assert sh.ranking()["slow"]["forfeits"] == 0


def test_a_bot_cannot_stop_a_run_by_saying_that_the_disk_is_full(sh):
    sh.write("liar.py", "def play(state):\n    raise ValueError('[Errno 28]')")
    sh.inject(
        "arena.play.referee_main",
        "import shutil\nshutil.disk_usage = lambda path: shutil._ntuple_diskusage(0, 0, 60 << 20)",
    )
    sh("run liar.py greedy --rounds 1")
    assert sh.ranking()["liar"]["forfeits"] == 1


@pytest.mark.slow
def test_a_frozen_referee_is_replaced(sh):
    sh.write("slow.py", SLOW)
    run = sh.start("run slow.py greedy --rounds 300 --workers 2 --out run")
    wait_for(lambda: stored(sh.folder / "run"))
    run.children()[0].suspend()
    run.communicate()
    assert sh.report("run")["complete"] and sh.ranking("run")["slow"]["forfeits"] == 0


def test_memory_is_limited_where_the_system_refuses_to_as_macos_does(sh):
    pyseccomp = pytest.importorskip("pyseccomp")
    macos = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        setting = pyseccomp.Arg(1, pyseccomp.EQ, kind), pyseccomp.Arg(2, pyseccomp.NE, 0)
        macos.add_rule(pyseccomp.ERRNO(errno.EINVAL), "prlimit64", *setting)
    sh.env["ARENA_BACKEND"] = "portable"
    sh.write("hog.py", "def play(state):\n    held = b'x' * 2**28\n    while True:\n        pass\n")
    run = "run hog.py random --rounds 1 --memory 100 --move-time 5 --out run"
    sh(run, preexec_fn=macos.load)
    assert "memory" not in sh.report("run")["not_enforced"]
    [fault] = faults_of(sh.matches("run"), "hog")
    assert (fault["reason"], fault["detail"]) == ("memory", "needed more than 100 MB of memory")
