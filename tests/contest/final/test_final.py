import pytest
from contests import as_json, grades, hand_in, marked, start_contest, text_under
from support import FIRST, RANDOM, SLOW, wait_for

from arena.analysis.pairs import Results
from arena.contest.marking.rivals import Evidence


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
def test_any_pairing_gives_marks_and_stays_hidden_until_it_is_published(sh, pairing):
    start_contest(sh)
    for who in ("s901", "s903", "s904"):
        hand_in(sh, who, marked(who, RANDOM))
    sh("contest final --rounds 4 --baseline-deals 2 --pairing", pairing)
    rows = grades(sh)
    assert sorted(row["rank"] for row in rows.values())[-1] == "3"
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
    for team in ("Owls", "Foxes"):
        hand_in(sh, team, SLOW)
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
