import shutil

import pytest
from contests import (
    ROSTER,
    STRONG,
    as_json,
    grades,
    hand_in,
    hand_in_all,
    start_contest,
    text_under,
)
from support import FIRST, SLOW, Shell, wait_for

from arena.contest.marking.rivals import Evidence
from arena.report.analysis.pairs import Results

pytestmark = pytest.mark.xdist_group("entered")


@pytest.mark.parametrize(
    ("shares", "verdict"),
    [
        ([], "unclear"),
        ([1] * 3, "unclear"),
        ([1] * 10, "yes"),
        ([1] * 7 + [0] * 3, "unclear"),
        ([1] * 70 + [0] * 30, "yes"),
        ([0.5] * 100, "unclear"),
        ([0.25] * 40, "no"),
    ],
)
def test_a_baseline_is_beaten_by_the_interval_and_not_by_luck(shares, verdict):
    assert Evidence(Results(), shares).beats == verdict


def test_the_plan_lists_what_is_still_open(sh):
    start_contest(sh, deadline="2001-03-01T12:00Z")
    hand_in(sh, "Owls", FIRST)
    assert "A final needs two teams" in sh.refusal("contest final", status=1)
    sh("contest extend Foxes --until 2099-01-01T00:00Z")
    hand_in(sh, "Foxes", FIRST)
    plan = sh("contest final --dry-run --rounds 10").stdout
    assert "Still open: whether version 1 of Owls is late" in plan
    assert "Still open: the extension for Foxes" in plan and "That is 30 matches" in plan
    assert as_json(sh, "finals") == []


@pytest.mark.slow
@pytest.mark.parametrize("pairing", ["knockout", "swiss", "adaptive"])
def test_any_pairing_gives_marks_and_stays_hidden_until_it_is_published(sh, entered, pairing):
    sh("contest final --rounds 4 --baseline-deals 2 --pairing", pairing)
    rows = grades(sh)
    places = {row["team"]: row["rank"] for row in rows.values()}
    assert "".join(sorted(places.values())) in ("123", "122", "113", "111")  # some may be level
    assert all(row["share_vs_random"] and row["source"] == "final 1" for row in rows.values())
    sh("contest play")
    assert "final.html" not in text_under(sh.folder / "site")
    sh("contest publish")
    assert ("The bracket" in (sh.folder / "site/final.html").read_text()) == (pairing == "knockout")
    sh("contest publish --undo")
    assert "final-match" not in text_under(sh.folder / "site")


@pytest.mark.slow
def test_a_killed_final_is_finished_with_the_versions_that_it_began_with(sh):
    start_contest(sh)
    hand_in_all(sh, {"s901": SLOW, "s903": SLOW})
    process = sh.start("contest final --rounds 60 --baseline-deals 2 --out cup")
    wait_for((sh.folder / "cup/run.sqlite").exists)
    process.kill()
    process.wait()
    assert grades(sh)["s901"]["source"] == "ladder"
    hand_in(sh, "Owls", FIRST)
    sh("contest final --resume")
    row = grades(sh)["s901"]
    assert (row["source"], row["version"], row["matches"]) == ("final 1", "1", "60")
    assert "version 2 would count now" in row["flags"]
    sh("contest finals --use 0")
    assert grades(sh)["s901"]["source"] == "ladder"


@pytest.fixture(scope="module")
def finished_once(entered_once, tmp_path_factory):
    sh = Shell(shutil.copytree(entered_once, tmp_path_factory.mktemp("final") / "contest"))
    sh("contest final --rounds 6 --baseline-deals 3")
    return sh.folder


@pytest.fixture
def finished(finished_once, sh):
    shutil.copytree(finished_once, sh.folder, dirs_exist_ok=True)


def test_one_final_counts_and_is_public_until_the_organiser_changes_it(sh, finished):
    sh("contest feedback")
    assert "final" not in text_under(sh.folder / "feedback")
    sh("contest publish")
    sh("contest feedback")
    assert "In the final" in text_under(sh.folder / "feedback")
    assert "Final 1 still counts" in sh("contest final --rounds 2 --baseline-deals 1").stdout

    def state():
        return [(each["counts"], each["published"]) for each in as_json(sh, "finals")]

    assert state() == [(True, True), (False, False)]
    sh("contest finals --use 2")
    assert state() == [(False, False), (True, True)] and grades(sh)["s901"]["source"] == "final 2"


def test_an_appeal_plays_only_the_team_that_changed(sh, finished):
    before = grades(sh)
    hand_in(sh, "s904", STRONG)
    start_contest(sh, ROSTER.replace("Foxes", "Hounds"), move_time=2, baselines=["greedy"])
    assert "Leave out" in sh.refusal("contest final --reuse 1 --rounds 4")
    assert "no complete final 7" in sh.refusal("contest final --reuse 7")
    assert "Reused 6 of 18 matches" in sh("contest final --reuse 1").stderr
    for run in ("", "/baselines"):
        first, second = (
            [
                each
                for each in sh.matches(f"results/final-{n}{run}")
                if before["s904"]["team"] not in each.players
            ]
            for n in (1, 2)
        )
        assert first == second != []
    after = grades(sh)
    assert [after["s904"][key] for key in ("version", "forfeits", "source")] == [
        "2",
        "0",
        "final 2",
    ]
    assert [who for who, row in after.items() if "after the final's deals" in row["flags"]] == [
        "s904"
    ]
    assert after["s903"]["share_vs_random"] == before["s903"]["share_vs_random"]
    moves = [row for row in as_json(sh, "log") if row["what"].startswith("moved from place")]
    assert {row["team"] for row in moves} == {
        row["team"] for who, row in after.items() if row["rank"] != before[who]["rank"]
    }


@pytest.mark.slow
def test_a_game_with_one_start_still_has_all_its_deals_against_a_baseline(sh):
    start_contest(sh)
    hand_in(sh, "Owls", STRONG)
    one_start = "type(arena.load_game('playoff')).random_deal = lambda *_: '3 7 2'"
    sh.inject("contest final", f"import arena; {one_start}")
    sh("contest final --rounds 2 --baseline-deals 15")
    assert [each.deal for each in sh.matches("results/final-1/baselines")] == ["3 7 2"] * 30
    assert grades(sh)["s901"]["beats_random"] == "yes"
