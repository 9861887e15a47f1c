"""The ladder, with real processes."""

import shutil
import signal

import pytest
from contests import as_json, hand_in, hand_in_all, marked, standings, start_contest, text_under
from support import FIRST, RANDOM, Shell, needs_full_sandbox, wait_for

from arena.contest.ladder.matches import MatchReader
from arena.contest.opening import open_contest


def stored_matches(sh):
    with open_contest(sh.folder, print) as contest:
        return MatchReader(contest).newest(None, 10**6)


def test_a_change_of_limits_keeps_the_old_matches_apart(sh):
    start_contest(sh)
    hand_in(sh, "Owls", FIRST)
    assert "Played 8 matches." in sh("contest play").stderr
    start_contest(sh, move_time=0.5, matches=4)
    notice = sh("contest play").stderr
    assert "move_time was 1.0 and is 0.5. The 8 matches under the old rules are kept" in notice
    assert standings(sh)["Owls"]["matches"] == 4
    start_contest(sh)
    assert standings(sh)["Owls"]["matches"] == len(stored_matches(sh)) == 8
    assert "goes back to the 8 matches" in sh("contest play").stderr
    assert "rules have changed" not in sh("contest standings").stderr
    assert [row["what"] for row in as_json(sh, "log") if "rules" in row["what"]] == [
        "changed the rules: move_time was 1.0 and is 0.5",
        "changed the rules: move_time was 0.5 and is 1.0",
    ]


@pytest.mark.slow
def test_two_commands_at_once_play_each_match_once_on_a_fresh_deal(sh):
    start_contest(sh, game="combination", matches=60)
    sh("submit --team Owls", sh.write("bot.py", RANDOM))
    both = [sh.start("contest play --workers 1") for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    matches = stored_matches(sh)
    assert len(matches) == len({match.record.deal for match in matches}) == 60
    assert {match.teams[0].name for match in matches} == {"Owls", "random"}


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_ladder_goes_on_in_a_moved_folder(sh, tmp_path_factory, stop):
    start_contest(sh, matches=10**6)
    hand_in(sh, "Owls", RANDOM)
    process = sh.start("contest play")
    wait_for(lambda: stored_matches(sh))
    process.send_signal(stop)
    assert process.wait() == (130 if stop == signal.SIGINT else -stop)
    moved = Shell(shutil.move(sh.folder, tmp_path_factory.mktemp("moved") / "é place"))
    before = len(stored_matches(moved))
    moved("contest play --max-time 1")
    row = standings(moved)["Owls"]
    assert row["matches"] == row["wins"] + row["draws"] + row["losses"]
    assert row["matches"] == len(stored_matches(moved)) > before


@needs_full_sandbox
def test_no_entrant_can_read_a_baseline_a_rival_or_the_database(sh):
    sh.write("coach.py", marked("answer sheet"))
    start_contest(sh, baselines=["coach.py"])
    open_contest(sh.folder, print).database.close()
    [coach] = (sh.folder / "entries").iterdir()
    paths = [
        sh.folder / "coach.py",
        coach / "coach.py",
        sh.folder / "contest.sqlite",
        sh.folder / "roster.csv",
    ]
    snoop = f"""\
def play(state):
    for path in {list(map(str, paths))}:
        try:
            open(path, "rb").close()
        except PermissionError:
            continue
        raise SystemExit(path)
    return state.legal_moves[0]
"""
    assert hand_in(sh, "Owls", snoop)["outcome"] == "entered"
    sh("contest play")
    assert standings(sh)["Owls"]["forfeits"] == 0


@pytest.mark.slow
def test_a_version_whose_files_are_lost_stops_no_other(sh, entered):
    (sh.folder / as_json(sh, "versions", "Foxes")[0]["files"]).unlink()
    assert "Version 1 of Foxes is left out" in sh("contest play").stderr
    assert (standings(sh)["Owls"]["matches"] >= 8, standings(sh)["Foxes"]["forfeits"]) == (True, 0)


@pytest.mark.slow
def test_the_ladder_plays_on_a_cluster(sh):
    distributed = pytest.importorskip("distributed")
    start_contest(sh)
    hand_in(sh, "Owls", FIRST)
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        sh("contest play --scheduler", cluster.scheduler_address)
    assert standings(sh)["Owls"]["matches"] == 8


def test_hostile_names_stay_text_and_inside_their_folders(sh):
    start_contest(sh, "id,name,team\na,Student A,<img src=x>\nb,Student B,../../up\n")
    hand_in_all(sh, dict.fromkeys("ab", FIRST))
    sh("contest play")
    sh("contest feedback --out out/feedback")
    site = text_under(sh.folder / "site")
    assert "<img src=x>" not in site and "&lt;img src=x&gt;" in site
    assert sorted(path.name for path in sh.folder.glob("out/feedback/*/")) == [
        "-..-up",
        "-img src=x-",
    ]
