"""Rankings with more than two seats, and where matches repeat."""

import html
from random import Random

import pytest
import trueskill
from report.analysis.made_up import headline, shown, store_tables
from support import FIRST, LAST, RANDOM

INTERVALS = "mu", "sigma", "elo", "elo_low", "elo_high", "score", "score_low", "score_high"


def records(sh, run):
    rows = sh.ranking(run).items()
    return {bot: (row["wins"], row["draws"], row["losses"], row["forfeits"]) for bot, row in rows}


def test_each_pair_of_totals_is_compared_but_no_bot_with_itself(sh):
    store_tables(sh, "run", [[("abca", (2.5, -1, -1, -3))]], by="score")
    assert records(sh, "run") == {"a": (2, 0, 2, 0), "b": (1, 1, 1, 0), "c": (1, 1, 1, 0)}
    [game] = sh.report("run")["games"]
    assert [row["score"] for row in game["ranking"]] == [-0.25, -1, -1]
    assert game["head_to_head"][:1] == [
        {"bot": "a", "opponent": "b", "wins": 1, "draws": 0, "losses": 1, "score": -0.25}
    ]
    for form in ("table", "markdown", "html"):
        assert "count comparisons" in shown(sh, f"run --format {form}")
    page = html.unescape(sh("report run --format html").stdout)
    assert "a scores -0.250 a match" in page and "fourth seat in hand 1" in page
    assert "--game 'gone.py(n=4)'" in page and "Sackson." not in page


def test_a_forfeit_loses_to_all_and_leaves_the_others_uncompared(sh):
    matches = [("abcd", (4, 3, -2, 1)), ("abcd", (None, 0, 0, 0)), ("bacd", (None, None, 0, 0))]
    store_tables(sh, "run", [[each] for each in matches])
    assert records(sh, "run") == {
        "a": (3, 0, 6, 2),
        "b": (3, 0, 4, 1),
        "c": (3, 0, 3, 0),
        "d": (4, 0, 2, 0),
    }
    scores = {bot: row["score"] for bot, row in sh.ranking("run").items()}
    assert scores == {"a": 0, "b": 0.5, "c": -2, "d": 1}
    assert "A forfeit ended 2 matches" in shown(sh, "run")
    store_tables(sh, "spoilt", [[matches[1]]] * 2, by="score")
    assert "no score" in shown(sh, "spoilt") and "may be equal" not in shown(sh, "spoilt")


@pytest.mark.parametrize("seats", [4, *(pytest.param(n, marks=pytest.mark.slow) for n in (3, 6))])
def test_ratings_agree_with_the_trueskill_package(sh, seats):
    rng, skills = Random(1), dict(zip("abcdefg", range(7), strict=True))
    tables = [rng.sample(list(skills), seats) for _ in range(200)]
    rounds = [[(bots, [round(rng.gauss(skills[bot], 4)) for bot in bots])] for bots in tables]
    for rating, mu_error, sigma_error in (("online", 1e-5, 1e-5), ("whole-run", 0.5, 0.1)):
        store_tables(sh, rating, rounds, rating=rating)
        [game] = sh.report(rating)["games"]
        del game["trueskill"]["method"]
        system = trueskill.TrueSkill(**game["trueskill"])
        known = dict.fromkeys(skills, system.create_rating())
        for [(bots, totals)] in rounds:
            rated = system.rate([(known[bot],) for bot in bots], [-total for total in totals])
            known |= {bot: new for bot, (new,) in zip(bots, rated, strict=True)}
        shift = 25 - sum(each.mu for each in known.values()) / len(known)
        for row in game["ranking"]:
            assert row["mu"] == pytest.approx(known[row["bot"]].mu + shift, abs=mu_error)
            assert row["sigma"] == pytest.approx(known[row["bot"]].sigma, rel=sigma_error)


def test_online_ratings_take_forfeits_and_a_bot_in_several_seats(sh):
    rounds = [[("abca", (9, 2, 1, 8)), ("abcc", (0, 0, None, 0))]] * 5
    store_tables(sh, "run", rounds, rating="online")
    assert list(sh.ranking("run")) == ["a", "b", "c"]


def test_a_scores_interval_allows_for_tables_drawn_by_lot(sh):
    rng, skills = Random(1), dict(zip("abcdefghijkl", range(12), strict=True))
    tables = [rng.sample(list(skills), 4) for _ in range(36)]
    matches = [
        (bots, [4 * skills[b] - sum(map(skills.get, bots)) for b in bots]) for bots in tables
    ]
    store_tables(sh, "run", [matches] * 3, by="score")  # with no luck, but for who met whom
    rows = sh.ranking("run")
    even = {bot: 3 * (skill - (66 - skill) / 11) for bot, skill in skills.items()}
    assert sum(row["score_low"] < even[bot] < row["score_high"] for bot, row in rows.items()) >= 10


def test_the_same_moves_on_one_start_narrow_nothing_and_other_moves_do(sh):
    def run(name, rounds, moves, **more):
        tables = [("ab", (5, 1)), ("ac", (3, 3)), ("bc", (2, 0))]
        store_tables(sh, name, [[(*t, moves(n)) for t in tables] for n in range(rounds)], **more)
        return [row[key] for row in sh.ranking(name).values() for key in INTERVALS]

    once = run("once", 1, str, one_start=True)
    assert run("often", 50, lambda _: "same", one_start=True) == pytest.approx(once, abs=0.11)
    assert "Only 3 of the 150 matches were distinct" in shown(sh, "often")
    assert "--opening" in shown(sh, "often") and "too close" in headline(sh, "often")
    dealt = run("dealt", 50, lambda _: "same")
    assert run("varied", 50, str, one_start=True) == dealt != once
    assert "distinct" not in shown(sh, "varied") + shown(sh, "dealt")


def test_a_usual_line_keeps_its_share_beside_rare_ones(sh):
    rounds = [[("ab", (1, 0), "usual") if n % 10 else ("ab", (0, 1), str(n))] for n in range(100)]
    store_tables(sh, "run", rounds, one_start=True)
    first = sh.ranking("run")["a"]
    assert (first["rank"], first["score"]) == (1, 0.9) and first["elo"] > 100


@pytest.mark.slow
def test_a_duel_on_one_start_gets_no_verdict_from_repeats(sh):
    for name, source in (("first", FIRST), ("last", LAST), ("dice", RANDOM)):
        sh.write(f"{name}.py", source)
    game = "--game prisoners-dilemma(turns=9) --max-matches 300 --seed 1"
    sh(f"duel last.py first.py {game} --out same")
    duel = sh.report("same")["duel"]
    assert (duel["verdict"], duel["matches"], duel["distinct"]) == ("undecided", 300, 1)
    sh(f"duel last.py dice.py {game} --out varied")
    assert sh.report("varied")["duel"]["verdict"] == "stronger"


@pytest.mark.slow
def test_only_a_game_with_one_start_has_repeats(sh):
    sh.write("first.py", FIRST), sh.write("last.py", LAST)
    games = "--game connect-four(opening=0) --game connect-four(opening=1) --game pig"
    sh(f"run first.py last.py {games} --rounds 10 --out run")
    assert [game["distinct"] for game in sh.report("run")["games"]] == [1, 10, 10]
    deals = sh.write("deals.txt", "4 4\n1 2\n")
    sh("run first.py last.py --game connect-four --rounds 12 --out chosen --deals", deals)
    assert "Only 2 of the 12 matches were distinct" in shown(sh, "chosen")
