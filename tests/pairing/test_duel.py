import json
import re

import pytest


def duel(sh, command, **options):
    return json.loads(sh(f"duel {command} --format json", **options).stdout)


@pytest.mark.slow
def test_a_duel_is_the_same_with_any_workers_and_after_a_break(sh):
    first = duel(sh, "minimax random --seed 4 --workers 1 --out one --exit-status")
    assert first["verdict"] == "stronger"
    assert 0 < first["elo_low"] < first["elo"] < first["elo_high"]
    assert duel(sh, "minimax random --seed 4 --workers 3 --out three") == first
    assert duel(sh, "minimax random --seed 4 --max-time 0.01 --out cut")["verdict"] == "undecided"
    assert "minimax is stronger than random, by about" in sh("resume cut").stdout.splitlines()[-1]
    assert sh("export one").stdout == sh("export three").stdout == sh("export cut").stdout
    assert len(sh.matches("one")) == first["matches"]
    assert sh.report("cut")["complete"]


@pytest.mark.slow
def test_the_other_verdicts(sh):
    weaker = sh("duel random minimax --seed 4 --exit-status", status=3)
    assert "random is not stronger: minimax leads it by about" in weaker.stdout
    drawn = duel(sh, "perfect perfect")
    assert (drawn["verdict"], drawn["elo"]) == ("not-stronger", 0)
    assert drawn["matches"] < 50
    capped = duel(sh, "random random --max-matches 10 --exit-status", status=4)
    assert (capped["verdict"], capped["matches"]) == ("undecided", 10)


def headline(sh, run):
    return re.search(r"<h1>(.*?)</h1>", (sh.folder / run / "report.html").read_text())[1]


@pytest.mark.parametrize("source", ["import not_installed", "def play(state): pass"])
def test_a_bot_that_fails_its_trials_gives_no_verdict(sh, source):
    sh.write("old.py", source)
    for command in ("duel greedy old.py --exit-status", "duel old.py greedy --format json"):
        assert "There is no verdict, since old" in sh.refusal(command, status=1)


def test_a_duel_decided_by_forfeits_says_so(sh):
    sh.write("shaky.py", "def play(s):\n    return s.legal_moves[0] * (int(s.deal[0]) % 2)")
    verdict = sh("duel random shaky.py --seed 1").stdout.splitlines()[-1]
    assert re.fullmatch(
        r"random is stronger .*, but mostly by forfeits: shaky forfeited \d+ matches.", verdict
    )
    assert "forfeits" not in sh("duel minimax random --seed 1").stdout.splitlines()[-1]


@pytest.mark.slow
def test_the_headline_the_table_and_the_verdict_agree(sh):
    verdicts = set()
    for seed in range(8):
        result = duel(
            sh, f"new=random twin=random --elo1 150 --alpha 0.3 --seed {seed} --out {seed}"
        )
        [first, second] = sh.ranking(str(seed)).values()
        assert first["points"] >= second["points"]
        title = headline(sh, str(seed))
        assert (title == f"{first['bot']} is stronger than {second['bot']}") == first[
            "clear_of_next"
        ]
        assert (title == "new is stronger than twin") == (result["verdict"] == "stronger")
        verdicts.add(result["verdict"])
    assert verdicts == {"stronger", "not-stronger"}
