import signal

import pytest
from support import FIRST, LAST, RANDOM, needs_full_sandbox, wait_for


def test_reuse_plays_only_what_has_changed(sh):
    sh.write(
        "bots/ann.py",
        'def play(state):\n    print("asked", state.deal)\n    return state.legal_moves[0]',
    )
    sh.write("bots/bob.py", RANDOM)
    sh.write("bots/cy.py", FIRST)
    sh.write("bots/broken.py", "")
    sh("run bots --workers 1 --rounds 10 --out monday")
    seed, before = sh.report("monday")["seed"], (sh.folder / "monday/run.sqlite").read_bytes()
    sh.write("bots/cy.py", LAST)
    sh.write("bots/abe.py", RANDOM)
    done = sh("run bots --workers 1 --rounds 12 --reuse monday --out tuesday")
    assert "Reused 30 of 120 matches" in done.stderr
    assert "cy has changed, and its author may have seen these deals" in done.stderr
    sh(f"run bots --workers 1 --rounds 12 --seed {seed} --out scratch")
    assert sh("export tuesday").stdout == sh("export scratch").stdout
    assert sh.report("tuesday") == sh.report("scratch")
    asked = [
        (sh.folder / run / "logs/ann.log").read_text().count("asked")
        for run in ("tuesday", "scratch")
    ]
    assert asked[0] < asked[1]
    assert (sh.folder / "monday/run.sqlite").read_bytes() == before


@pytest.mark.slow
def test_reuse_needs_the_same_limits_deals_and_seed(sh):
    sh("run random greedy --workers 1 --rounds 4 --seed 1 --out first")
    told = sh(
        "run random greedy --workers 1 --rounds 4 --reuse first --move-time 2 --game combination"
    ).stderr
    assert "Reused 0 of 4" in told and "had --move-time 1.0, --game playoff." in told
    sh.write("deals.txt", sh.matches("first")[0]["deal"])
    assert "Reused 1 of 2" in sh("run random greedy --deals deals.txt --reuse first").stderr
    assert "Leave out --seed" in sh.refusal("run random greedy --reuse first --seed 2")


def test_a_forfeit_is_reused_with_its_traceback_unless_its_file_was_renamed(sh):
    sh.write("shaky.py", "def play(s):\n    return s.legal_moves[9 * (s.deal == '3 7 2')]  # here")
    sh.write("deals.txt", "1 10 4\n3 7 2")
    sh("run shaky.py random --deals deals.txt --workers 1 --out first")
    sh("run shaky.py random a=greedy --deals deals.txt --workers 1 --reuse first --out second")
    log = (sh.folder / "second/logs/shaky.log").read_text()
    forfeits = [match["match"] for match in sh.matches("second") if match["faults"]]
    assert forfeits == [8, 9, 11, 12]
    assert all(log.count(f"--- match {number}: exception") == 1 for number in forfeits)
    assert log.count("# here") == 4
    (sh.folder / "shaky.py").rename(sh.folder / "new.py")
    sh("run shaky=new.py random --deals deals.txt --workers 1 --reuse first --out third")
    assert "new.py, line 2" in sh.matches("third")[-1]["faults"][0]["detail"]


@pytest.mark.slow
@pytest.mark.parametrize("moved", [False, True])
def test_a_run_stopped_before_it_reuses_does_so_on_resume(sh, moved):
    sh.write("late.py", "import time\ntime.sleep(0.7)\n" + FIRST)
    sh("run random greedy --workers 1 --rounds 5 --out runs/first")
    run = sh.start("run random greedy late.py --rounds 5 --reuse runs/first --out runs/second")
    wait_for((sh.folder / "runs/second/arena.log").exists)
    run.send_signal(signal.SIGINT)
    assert "Reused" not in run.communicate()[1]
    (sh.folder / "runs").rename(sh.folder / "both moved")
    if moved:
        (sh.folder / "both moved/first").rename(sh.folder / "elsewhere")
    told = sh("resume", "both moved/second").stderr
    assert ("no longer where it was" if moved else "Reused 5 of 15 matches") in told
    assert len(sh.matches("both moved/second")) == 15


@pytest.mark.slow
@needs_full_sandbox
def test_unconfined_matches_are_never_passed_off_as_confined(sh):
    field = "run random greedy --workers 1 --rounds 2"
    sh(f"{field} --sandbox off --out off")
    assert "Reused 0 of 2" in sh(f"{field} --reuse off --out after-off").stderr
    sh.inject(
        "arena.play.referee_main",
        "from arena.sandbox import backend, posix\n"
        "posix.Child = lambda *made: backend.Child(*made[:4], ['file access'])",
    )
    sh(f"{field} --out partial")
    del sh.env["PYTHONPATH"]
    told = sh(f"{field} --reuse partial --out once").stderr
    assert "Reused 2 of 2" in told
    sh(f"{field} --reuse once --out twice")
    assert "file access" in sh.report("twice")["not_enforced"]
    sh("run a=random b=random --rounds 2 --reuse partial --out unrelated")
    assert sh.report("unrelated")["sandbox"] == sh.report("after-off")["sandbox"]
