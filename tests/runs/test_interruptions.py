import contextlib
import os
import resource
import signal
import time
from collections import Counter
from random import Random

import psutil
import pytest
from support import FIRST, RANDOM, Shell, all_gone, stored, wait_for

SLOW = RANDOM.replace("return", "__import__('time').sleep(0.001)\n    return")
FIELD = "slow.py random greedy --rounds 60 --seed 11 --workers 2"
pytestmark = pytest.mark.xdist_group("interruptions")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("unbroken"))
    sh.write("slow.py", SLOW)
    sh(f"run {FIELD}")
    return sh("export").stdout


@pytest.fixture
def live(sh):
    """A run that has stored some matches, and has more to play."""
    sh.write("slow.py", SLOW)
    sh.env["TMPDIR"] = str(sh.write("temporary/kept", "").parent)
    process = sh.start(f"run {FIELD} --out run")
    wait_for(lambda: stored(sh.folder / "run"))
    return process


@pytest.mark.parametrize(
    "number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)]
)
def test_a_live_run_can_be_read_and_a_signal_stops_it_resumably(sh, live, unbroken, number):
    live.suspend()
    assert "still being played" in sh.refusal("resume run", status=1)
    assert not sh.report("run")["complete"]
    family = live.children(recursive=True)
    os.killpg(live.pid, number)  # the whole group, as a terminal does
    live.resume()
    out, errors = live.communicate()
    assert live.returncode == 130
    assert "partial" in out and "arena resume run" in out and "greedy" in out
    assert "Traceback" not in errors and "leaked" not in errors
    wait_for(lambda: all_gone(family), 5)
    report = sh.report("run")
    assert not report["complete"]
    assert (
        sum(row["wins"] + row["draws"] / 2 for row in report["games"][0]["ranking"])
        == report["matches"]
    )
    sh("resume run")
    assert sh("export run").stdout == unbroken


@pytest.mark.slow
def test_killing_the_parent_at_any_moment_loses_nothing(sh, live, unbroken):
    rng = Random(1)
    for _ in range(4):
        family = live.children(recursive=True)
        live.kill()
        wait_for(lambda: all_gone(family), 5)  # noqa: B023
        live = sh.start("resume run --workers 2")
        time.sleep(rng.uniform(0.1, 0.7))
    live.communicate()
    assert sh("export run").stdout == unbroken
    assert "already complete" in sh("resume run").stderr


def test_killing_the_parent_ends_a_referee_that_is_waiting_for_a_bot(sh):
    sh.write("stuck.py", "import time\nopen('waiting', 'w').close()\ntime.sleep(600)\n" + FIRST)
    temporary = sh.write("temporary/kept", "").parent
    sh.env["TMPDIR"] = str(temporary)
    run = sh.start("run stuck.py random --workers 1 --load-time 600")
    wait_for(lambda: any("waiting" in files for _, _, files in os.walk(temporary)))
    family = run.children(recursive=True)
    run.kill()
    try:
        wait_for(lambda: all_gone(family))
    finally:
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["referee_main", "fork_server"])
def test_a_referee_that_dies_is_replaced_and_no_bot_is_blamed(sh, live, unbroken, victim):
    for process in live.children(recursive=True):
        parent = " ".join(psutil.Process(process.ppid()).cmdline())
        if victim in " ".join(process.cmdline()) and victim not in parent:
            process.kill()
            break
    live.communicate()
    assert live.returncode == 0
    assert sh("export run").stdout == unbroken
    wait_for(lambda: os.listdir(sh.env["TMPDIR"]) == ["kept"], 5)
    assert "died" in (sh.folder / "run/arena.log").read_text()


def test_max_time_ends_at_the_close_of_a_round_and_a_changed_copy_is_not_resumed(sh):
    sh.write("slow.py", SLOW)
    assert "arena resume" in sh(f"run {FIELD} --rounds 9999 --max-time 0.5 --out run").stdout
    rounds = Counter(match["round"] for match in sh.matches("run"))
    assert rounds == dict.fromkeys(range(1, len(rounds) + 1), 3) != {}
    sh.write("run/entries/slow/slow.py", "def play(state): pass")
    assert "the bot slow" in sh.refusal("resume run", status=1)


@pytest.mark.slow
def test_max_time_begins_no_round_on_the_strength_of_a_quick_game(sh):
    for number in range(12):
        sh.write(f"bots/quick{number}.py", 'GAMES = ["playoff"]\n' + FIRST)
    # The one match of the second game takes longer than the whole allowance.
    nap = "__import__('time').sleep(3 * (state.deal == '3 7 2' and not state.history))"
    for name in ("slow", "slower"):
        sh.write(
            f"bots/{name}.py",
            'GAMES = ["playoff-match"]\n' + FIRST.replace("return", f"{nap}\n    return"),
        )
    sh.write("deals.txt", "3 7 2")
    games = "--game playoff --game playoff-match"
    sh(f"run bots {games} --deals deals.txt --rounds 9 --move-time 4 --max-time 5")
    assert Counter(match["round"] for match in sh.matches()) == {1: 67}


@pytest.mark.slow
def test_a_full_disk_stops_a_run_resumably(sh):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000))

    field = "run a=random b=random --rounds 2500 --seed 1 --workers 1"
    refusal = sh.refusal(f"{field} --out run", status=1, preexec_fn=small_disk)
    assert "disk is full" in refusal and "arena resume run" in refusal
    assert 0 < stored(sh.folder / "run") < 2500
    sh("resume run --workers 1")
    sh(f"{field} --out whole")
    assert sh("export run").stdout == sh("export whole").stdout


@pytest.mark.slow
def test_resume_refuses_once_an_installed_package_has_changed(sh, plugin):
    sh("run grabber random --game pebbles --rounds 100000 --max-time 0.01 --workers 1")
    for file, named in (("grabber.py", "the bot grabber"), ("game.py", "the game pebbles")):
        with (plugin / "pebbles" / file).open("a") as source:
            source.write("# changed\n")
        assert named in sh.refusal("resume", status=1)
