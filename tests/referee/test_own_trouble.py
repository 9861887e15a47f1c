"""Arena's own trouble, or its machine's, is never a bot's forfeit."""

import os
import signal
import time

import psutil
import pytest
from support import FIRST, SLOW, stored, wait_for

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


@pytest.mark.slow
def test_renaming_a_live_runs_folder_stores_nothing_wrong(sh, fresh):
    (sh.folder / "run").rename(sh.folder / "renamed")
    _, errors = fresh.communicate()
    assert fresh.returncode == 1 and "was moved or deleted during play" in errors
    assert not (sh.folder / "run").exists()
    assert finishes_without_a_forfeit(sh, "renamed")


def test_a_rename_is_noticed_though_no_bot_loads_again(sh):
    run = sh.start("run random greedy --rounds 1000000 --workers 1 --out run")
    wait_for(lambda: stored(sh.folder / "run"))
    (sh.folder / "run").rename(sh.folder / "renamed")
    under_way = stored(sh.folder / "renamed") + 1000  # one batch may be past the check already
    wait_for(lambda: run.poll() is not None or stored(sh.folder / "renamed") > under_way)
    assert run.poll() == 1 and "was moved or deleted during play" in run.communicate()[1]


@pytest.mark.slow
@pytest.mark.parametrize("change", ["deleted", "edited"])
def test_a_copy_that_changes_during_play_stops_the_run(sh, fresh, change):
    if sh.report("run")["sandbox"] != "full":
        pytest.skip("without the sandbox, a bot may change its own files")
    copy = sh.folder / "run/entries/slow/slow.py"
    source = copy.read_text()
    # The edited bot plays without a fault, so only the check before loading can notice it.
    copy.unlink() if change == "deleted" else copy.write_text(FIRST)
    _, errors = fresh.communicate()
    assert fresh.returncode == 1 and "The code of slow changed or went missing" in errors
    copy.write_text(source)
    assert finishes_without_a_forfeit(sh, "run")


def test_a_dead_watchdog_is_noticed_and_blames_no_bot(sh):
    """It dies in the last match, so that no later start of a bot can be what notices."""
    once = sh.folder / "died"
    sh.inject(
        "arena.play.referee_main",
        f"""
        import os, time
        from arena.referee.python_player import PythonPlayer
        from arena.sandbox.watchdog import Watch
        choose = PythonPlayer.choose

        def fail(watch, elapsed):
            raise RuntimeError("planted")

        def choose_unwatched(player, state, moves):
            due = (player.process.matches, state.hand_number) == (2, 2)
            if due and not os.path.exists({str(once)!r}):
                open({str(once)!r}, "w").close()
                Watch.inspect = fail
                while not player.process.spoiled:
                    time.sleep(0.001)
            return choose(player, state, moves)

        PythonPlayer.choose = choose_unwatched
        """,
    )
    sh("run random greedy --rounds 2 --seed 1 --workers 1 --out run")
    assert [match["faults"] for match in sh.matches("run")] == [[], []]
    assert (
        "the watchdog died of RuntimeError('planted')" in (sh.folder / "run/arena.log").read_text()
    )


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGSTOP], ids=["Ctrl-Z", "SIGSTOP"])
def test_a_bot_that_ponders_loses_nothing_while_the_run_is_suspended(sh, number):
    sh.write(
        "ponder.py",
        """
        import threading

        def think():
            while True:
                pass

        def play(state):
            if threading.active_count() == 1:
                threading.Thread(target=think, daemon=True).start()
            return state.legal_moves[0]
        """,
    )
    sh.write("slow.py", SLOW.replace("0.001", "0.01"))
    # The system ignores Ctrl-Z in a group with no parent in its session.
    command = "run ponder.py slow.py --rounds 12 --seed 1 --workers 1 --move-time 0.4 --out run"
    run = sh.start(command, start_new_session=False, process_group=0)
    wait_for(lambda: stored(sh.folder / "run"))

    def suspend_while_it_ponders():
        """Between matches its process is replaced, and the new one has yet to start thinking."""
        os.killpg(run.pid, number)
        time.sleep(0.5)  # for a process that has just been killed to end
        for each in run.children(recursive=True):
            if "fork_server" in str(each.parent().cmdline()) and each.num_threads() > 1:
                return each
        os.killpg(run.pid, signal.SIGCONT)
        return None

    bot = wait_for(suspend_while_it_ponders)
    if number == signal.SIGTSTP:
        wait_for(lambda: bot.status() == psutil.STATUS_STOPPED)
    else:
        wait_for(lambda: bot.cpu_times().user > 2)
    os.killpg(run.pid, signal.SIGCONT)
    run.communicate()
    assert [match["faults"] for match in sh.matches("run")] == [[]] * 12


def kill_a_bot_in_match_2(sh, *, for_memory):
    """Play three matches, and return the reasons for each one's faults."""
    sh.inject(
        "arena.play.referee_main",
        f"""
        import os, signal
        from arena.referee.python_player import PythonPlayer
        from arena.sandbox import machine
        choose, killed = PythonPlayer.choose, []

        def kill_once(player, state, moves):
            if (player.process.matches, state.hand_number) == (2, 2) and not killed:
                os.kill(player.process.pid, signal.SIGKILL)
                killed.append(player)
            return choose(player, state, moves)

        PythonPlayer.choose = kill_once
        machine.killed_for_memory = lambda: len(killed) if {for_memory} else 0
        """,
    )
    sh("run random greedy --rounds 3 --seed 1 --workers 1 --out run")
    return [[fault["reason"] for fault in match["faults"]] for match in sh.matches("run")]


def test_a_bot_that_the_kernel_kills_for_memory_plays_again(sh):
    assert kill_a_bot_in_match_2(sh, for_memory=True) == [[], [], []]
    log = (sh.folder / "run/arena.log").read_text()
    assert "ran out of memory in match 2, which is played again" in log


def test_a_bot_that_is_killed_with_memory_to_spare_has_crashed(sh):
    assert kill_a_bot_in_match_2(sh, for_memory=False) == [[], ["crash"], []]


def test_a_full_disk_for_scratch_folders_stops_the_run(sh):
    sh.write("scribe.py", "def play(state):\n    raise OSError(28, 'No space left on device')")
    sh("run scribe.py greedy --rounds 1")
    assert sh.ranking()["scribe"]["forfeits"] == 1
    sh.inject(
        "arena.play.referee_main",
        "import shutil, types; shutil.disk_usage = lambda path: types.SimpleNamespace(free=0)",
    )
    assert "scratch folders is full" in sh.refusal("run scribe.py greedy --rounds 1", status=1)
