import json
from random import Random

import pytest
from support import FIRST, LAST, RANDOM, unnumbered

import arena
from arena.tournament.deals import read_deals

CLEAN = ["3 7 2", "1 10 4", "5 5 9"]


def deals_in(sh, data, game="playoff"):
    return read_deals(str(sh.write("my déals.csv", data)), [arena.load_game(game)], print)


def test_a_gauntlet_plays_only_one_bots_pairings(sh):
    field = "random greedy minimax perfect --rounds 150 --seed 2"
    sh(f"run {field} --gauntlet greedy --out gauntlet")
    sh(f"run {field} --out all")
    own = [match for match in sh.matches("all") if "greedy" in match["players"]]
    assert unnumbered(sh.matches("gauntlet")) == unnumbered(own)
    ranking, whole = sh.ranking("gauntlet"), sh.ranking("all")
    assert list(ranking) == list(whole) == ["perfect", "minimax", "greedy", "random"]
    assert all(
        row["elo_low"] - 20 < whole[bot]["elo"] < row["elo_high"] + 20
        for bot, row in ranking.items()
    )


def test_a_gauntlets_bot_joins_the_field_once(sh):
    sh.write("bots/mine.py", FIRST)
    for name, field in enumerate(["random greedy", "random greedy ./bots"]):
        sh(f"run {field} --gauntlet bots/mine.py --rounds 1 --out {name}")
        assert [match["players"] for match in sh.matches(str(name))] == [
            ["greedy", "mine"],
            ["mine", "random"],
        ]


def test_chosen_deals_take_two_rounds_each(sh):
    sh.write("deals.txt", "\n".join(CLEAN))
    sh("run a=random b=random --deals deals.txt --out once")
    played = [(match["deal"], match["players"][0]) for match in sh.matches("once")]
    assert played == [(deal, opener) for deal in CLEAN for opener in "ab"]
    sh("run a=random b=random --deals deals.txt --rounds 7 --out more")
    assert sh.matches("more")[-1]["deal"] == CLEAN[0]
    sh("run a=random b=random --deals all --out all")
    deals = [match["deal"] for match in sh.matches("all")]
    assert (len(deals), len(set(deals))) == (1980, 990)


@pytest.mark.parametrize(
    "data",
    [
        "3,7,2\r\nA,10,4\r\n5,5,9\r\n".encode("utf-8-sig"),
        "first\tsecond\tthird\n3\t7\t2\na\t10\t4\n5\t5\t9".encode("utf-16"),
        "Donnes d'été;;\n;;\nCarte 1;Carte 2;Carte 3\n3;7;2;\n1;10;4;\n;;\n5;5;9;".encode("cp1252"),
        b'deal\r"3 7 2"\r"1, 10, 4"\r 5  5  9 \r',
        b"# final\n\n3 7 2  # the example\n01 10.0 4\n5 5 9\n\n",
        b"A,B,C\n3,7,2\n1,10,4\n5,5,9",
        b"sep=;\n3;7;2\n1;10;4\n5;5;9",
        "\uff13\uff0c7,2\n1\xa010\xa04\n5 5 9".encode(),
    ],
    ids=range(8),
)
def test_deals_as_people_save_them(sh, data):
    assert deals_in(sh, data) == CLEAN


def test_combination_deals_as_people_save_them(sh):
    deal = arena.load_game("combination").random_deal(Random(1))
    cells = deal.replace(" / ", " ").split()
    lines = [
        "layout,red,black",
        deal.lower(),
        ";".join(cells),
        deal.replace(" / ", ",").replace(" 1R", " AR"),
    ]
    assert deals_in(sh, "\n".join(lines), "combination") == [deal] * 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 7 2\n\n3 7 J\n", "line 3.*'J' is not a card"),
        ("3 7 x\n3 7 2", "line 1.*'X' is not a card"),
        ("3 7 2\nfirst second third", "line 2"),
        ("#REF!,7,2\n3,7,2", "line 1.*'#REF!' is not a card"),
        ("3,7,2\n#N/A,#N/A,#N/A", "line 2"),
        ("4,4,4", "line 1.*three times"),
        ("1,3,7,2", "line 1.*three cards"),
        ("3 -7 2", "line 1.*'-7'"),
        ("# nothing\n", "no deals"),
        ("PK\3\4", "workbook"),
    ],
)
def test_a_bad_line_is_named(sh, text, message):
    with pytest.raises(arena.ArenaError, match=message):
        deals_in(sh, text)


def test_reuse_plays_only_what_has_changed(sh):
    sh.write(
        "bots/ann.py",
        'def play(state):\n    print("asked", state.deal)\n    return state.legal_moves[0]',
    )
    sh.write("bots/bob.py", RANDOM)
    sh.write("bots/cy.py", FIRST)
    sh.write("bots/broken.py", "")
    sh("run bots --rounds 10 --out monday")
    seed, before = sh.report("monday")["seed"], (sh.folder / "monday/run.sqlite").read_bytes()
    sh.write("bots/cy.py", LAST)
    sh.write("bots/abe.py", RANDOM)
    done = sh("run bots --rounds 12 --reuse monday --out tuesday")
    assert "Reused 30 of 120 matches" in done.stderr
    assert "cy has changed, and its author may have seen these deals" in done.stderr
    sh(f"run bots --rounds 12 --seed {seed} --out scratch")
    assert sh("export tuesday").stdout == sh("export scratch").stdout
    assert sh.report("tuesday") == sh.report("scratch")
    asked = [
        (sh.folder / run / "logs/ann.log").read_text().count("asked")
        for run in ("tuesday", "scratch")
    ]
    assert asked[0] < asked[1]
    assert (sh.folder / "monday/run.sqlite").read_bytes() == before


def test_reuse_needs_the_same_limits_deals_and_seed(sh):
    sh("run random greedy --rounds 4 --seed 1 --out first")
    told = sh("run random greedy --rounds 4 --reuse first --move-time 2 --game combination").stderr
    assert "Reused 0 of 4" in told and "had --move-time 1.0, --game playoff." in told
    sh.write("deals.txt", sh.matches("first")[0]["deal"])
    assert "Reused 1 of 2" in sh("run random greedy --deals deals.txt --reuse first").stderr
    assert "Leave out --seed" in sh.refusal("run random greedy --reuse first --seed 2")


def test_reuse_replays_a_renamed_file_since_faults_name_it(sh):
    for name in ("old", "new"):
        sh.write(f"{name}.py", "1 / 0")
    sh("run mine=old.py random --rounds 1 --out first")
    sh("run mine=new.py random --rounds 1 --reuse first")
    assert "new.py, line 1" in sh.matches()[0]["faults"][0]["detail"]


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
