import json


def duel(sh, command, **options):
    return json.loads(sh(f"duel {command} --format json", **options).stdout)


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


def test_the_other_verdicts(sh):
    weaker = sh("duel random minimax --seed 4 --exit-status", status=3)
    assert "random is not stronger: minimax leads it by about" in weaker.stdout
    drawn = duel(sh, "perfect perfect")
    assert (drawn["verdict"], drawn["elo"]) == ("not-stronger", 0)
    assert drawn["matches"] < 50
    capped = duel(sh, "random random --max-matches 10 --exit-status", status=4)
    assert (capped["verdict"], capped["matches"]) == ("undecided", 10)
