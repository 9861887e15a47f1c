import json
import re
from statistics import fmean

import pytest
from report.analysis.made_up import dice, headline, shown, steady, store, total

from arena.ratings.sequential import Hypotheses


def duel(sh, command, **options):
    return json.loads(sh(f"duel {command} --format json", **options).stdout)


@pytest.mark.slow
def test_a_duel_is_the_same_with_any_workers_and_after_a_break(sh):
    first = duel(sh, "greedy random --seed 4 --workers 1 --out one --exit-status")
    assert first["verdict"] == "stronger"
    assert 0 < first["elo_low"] < first["elo"] < first["elo_high"]
    assert duel(sh, "greedy random --seed 4 --max-time 0.01 --out cut")["verdict"] == "undecided"
    verdict = sh("resume cut --workers 3").stdout.splitlines()[-1]
    assert "greedy is stronger than random, by about" in verdict
    assert sh("export one").stdout == sh("export cut").stdout
    assert len(sh.matches("one")) == first["matches"]
    assert sh.report("cut")["complete"] and sh.report("cut")["duel"].items() <= first.items()


@pytest.mark.slow
def test_the_other_verdicts(sh):
    weaker = sh("duel random perfect --seed 4 --exit-status", status=3)
    assert "random is not stronger: perfect leads it by about" in weaker.stdout
    capped = duel(sh, "random random --max-matches 10 --exit-status", status=4)
    assert (capped["verdict"], capped["matches"]) == ("undecided", 10)


def test_a_duel_by_score_tests_the_mean_margin(sh):
    done = sh("duel perfect random --by score --seed 1 --workers 1 --out run")
    assert "points a match" in done.stdout.splitlines()[-1]
    found = sh.report("run")["duel"]
    margins = [total(each, "perfect") - total(each, "random") for each in sh.matches("run")]
    assert (found["by"], found["verdict"]) == ("score", "stronger")
    assert found["margin"] == pytest.approx(fmean(margins), abs=1e-3)


def test_a_bot_that_fails_its_trials_gives_no_verdict(sh):
    for source, command in (
        ("import not_installed", "duel greedy old.py --exit-status"),
        ("def play(state): pass", "duel old.py greedy --format json"),
    ):
        sh.write("old.py", source)
        assert "There is no verdict, since old" in sh.refusal(f"{command} --workers 1", status=1)


def made_up(sh, name, new, *claims):
    store(
        sh, name, {"new": new, "old": steady}, 10_000, gauntlets=["new"], duel=Hypotheses(*claims)
    )
    return sh.report(name)["duel"]


def test_straight_draws_soon_end_with_an_even_interval(sh):
    found = made_up(sh, "run", steady)
    assert (found["verdict"], found["elo"]) == ("not-stronger", 0) and found["matches"] < 50
    assert found["elo_low"] == -found["elo_high"] < 0


def test_a_duel_decided_by_forfeits_says_so(sh):
    made_up(sh, "shaky", lambda round_, _: None if round_ % 3 else 30)
    assert re.search(r"but mostly by forfeits: new forfeited \d+ matches.$", shown(sh, "shaky"))
    made_up(sh, "weak", dice(15))
    assert "forfeits" not in shown(sh, "weak")


@pytest.mark.parametrize(
    ("mean", "claims", "is_clear", "words"),
    [
        (20, (-100, 0), False, "new is not much weaker than old"),
        (22, (200, 230), True, "new is not stronger by the margin sought"),
        (18, (-250, -220), True, "new is not much weaker than old"),
        (22, (0, 30), True, "new is stronger than old"),
        (18, (0, 30), True, "old is stronger than new"),
    ],
)
def test_the_headline_and_the_sign_agree_with_the_verdict(sh, mean, claims, is_clear, words):
    made_up(sh, "run", dice(mean), *claims)
    assert ("≈" not in shown(sh, "run"), headline(sh, "run")) == (is_clear, words)


def test_the_verdict_and_not_the_resampling_says_whether_the_leader_is_clear(sh):
    verdicts = set()
    for seed in range(8):
        found = made_up(sh, str(seed), dice(20, seed), 0, 150, 0.3)
        first, _ = sh.ranking(str(seed)).values()
        is_stronger = found["verdict"] == "stronger"
        assert first["clear_of_next"] == (is_stronger or found["elo_high"] < 0)
        verdicts.add(is_stronger)
    assert verdicts == {True, False}
