"""Arena's own trouble, or its machine's, is never a bot's forfeit."""

import pytest
from support import SLOW, stored, wait_for

FIELD = "slow.py greedy --rounds 120 --seed 1 --workers 1"


@pytest.fixture
def fresh(sh):
    """A live run that loads its bots again for every match."""
    sh.write("slow.py", SLOW)
    process = sh.start(f"run {FIELD} --fresh --out run")
    wait_for(lambda: stored(sh.folder / "run"))
    return process


def finishes_without_a_forfeit(sh, run):
    sh("resume", run)
    return [match["faults"] for match in sh.matches(run)] == [[]] * 120


def test_renaming_a_live_runs_folder_stores_nothing_wrong(sh, fresh):
    (sh.folder / "run").rename(sh.folder / "renamed")
    _, errors = fresh.communicate()
    assert fresh.returncode == 1 and "was moved or deleted during play" in errors
    assert not (sh.folder / "run").exists()
    assert finishes_without_a_forfeit(sh, "renamed")


@pytest.mark.parametrize("change", ["deleted", "edited"])
def test_a_copy_that_changes_during_play_stops_the_run(sh, fresh, change):
    if sh.report("run")["sandbox"] != "full":
        pytest.skip("without the sandbox, a bot may change its own files")
    copy = sh.folder / "run/entries/slow/slow.py"
    source = copy.read_text()
    copy.unlink() if change == "deleted" else copy.write_text(source.replace("choice", "sample"))
    _, errors = fresh.communicate()
    assert fresh.returncode == 1 and "The code of slow changed or went missing" in errors
    copy.write_text(source)
    assert finishes_without_a_forfeit(sh, "run")


def test_a_dead_watchdog_is_noticed_and_blames_no_bot(sh):
    once = sh.folder / "died"
    sh.inject(
        "arena.workers.worker",
        f"""
        import os
        from arena.sandbox.watch import Watch
        inspect = Watch.inspect

        def fail_once(watch, elapsed):
            if watch._process.matches > 5 and not os.path.exists({str(once)!r}):
                open({str(once)!r}, "w").close()
                raise RuntimeError("planted")
            inspect(watch, elapsed)

        Watch.inspect = fail_once
        """,
    )
    sh.write("slow.py", SLOW)
    sh(f"run {FIELD} --out run")
    assert (
        "the watchdog died of RuntimeError('planted')" in (sh.folder / "run/arena.log").read_text()
    )
    assert [match["faults"] for match in sh.matches("run")] == [[]] * 120
