"""Rankings by points and by score, anchors, and what a report may claim."""

import math
import re
from statistics import fmean, stdev

import pytest
from contests import grades, hand_in, marked, start_contest
from report.analysis.made_up import broken, dice, headline, shown, steady, store, total
from support import FIRST, LAST


def ranks(sh, run, **options):
    return {row.bot: row.rank for row in sh.opened(run).ranking(**options)}


def test_a_score_is_the_mean_total_with_students_interval(sh):
    sh.write("old.py", FIRST)
    table = sh("run greedy old.py --rounds 30 --by score --anchor old.py --seed 1 --out run").stdout
    totals = [total(match, "greedy") for match in sh.matches("run")]
    rows, error = sh.ranking("run"), 2.0452 * stdev(totals) / 30**0.5
    assert [rows["greedy"][key] for key in ("score_low", "score", "score_high")] == pytest.approx(
        [fmean(totals) - error, fmean(totals), fmean(totals) + error], abs=0.01
    )
    assert (sh.report("run")["by"], rows["old"]["elo"]) == ("score", 0)
    assert f"{fmean(totals):#.4g}" in table
    for form in ("markdown", "html"):
        assert f"{rows['greedy']['score_low']:.2f} to" in sh("report run --format", form).stdout


def test_a_forfeit_scores_the_lowest_total_and_is_nothing_to_the_opponent(sh):
    bots = {"flaky": lambda round_, _: 30 if round_ % 3 else None, "a": dice(), "b": dice(25)}
    store(sh, "run", bots, 20)
    whole = [match for match in sh.matches("run") if not match.faults]
    lowest = min(total(match, bot) for match in whole for bot in match.players)
    for bot, row in sh.ranking("run").items():
        totals = [total(match, bot) for match in whole if bot in match.players]
        assert row["score"] == pytest.approx(fmean(totals + [lowest] * row["forfeits"]), abs=1e-3)
    store(sh, "walkover", {"broken": broken, "a": steady}, 3)
    assert ranks(sh, "walkover", by="score") == {"a": 1, "broken": 2}


@pytest.mark.parametrize("by", ["points", "score"])
def test_level_bots_share_a_rank_and_keep_their_own_links(sh, by):
    store(sh, "run", {"a": steady, "b": steady, "best": dice(40), "worst": dice(5)}, 10)
    assert ranks(sh, "run", by=by) == {"best": 1, "a": 2, "b": 2, "worst": 4}
    page = sh(f"report run --by {by} --format html").stdout
    assert re.findall(r'<details id="bot-0-(\d)"', page) == list("1234")
    store(sh, "pair", {"a": steady, "b": steady}, 4, by=by)
    assert headline(sh, "pair") == "a and b are level"


def test_the_gap_of_two_bots_is_said_whole_and_an_anchor_is_at_zero(sh):
    store(sh, "run", {"new": dice(24), "old": steady}, 100)
    [game] = sh.report("run")["games"]
    gap = game["gap"]
    assert gap["elo"] == pytest.approx(2 * game["ranking"][0]["elo"], abs=0.2)
    assert f"The gap from old to new is +{gap['elo']:.0f} Elo" in shown(sh, "run")
    first, second = sh.opened("run").ranking(anchor="old")
    for key in ("elo", "elo_low", "elo_high"):
        assert (first[key], second[key]) == (gap[key], 0)
    for command in ("report run", "run old=random greedy"):
        assert "Did you mean 'old'" in sh.refusal(f"{command} --anchor olt")


def test_no_winner_is_named_while_another_bot_has_more_points(sh):
    bots = {  # a is unbeaten and has the most points, but draws with the weakest
        "a": lambda round_, rival: 2 if rival == "b" or (rival == "d" and round_ > 93) else 3,
        "b": lambda round_, rival: 2 if rival == "a" else 3 if round_ > 2 else 0,
        "c": lambda round_, rival: 1 + 2 * (rival == "d" and round_ > 50),
        "d": lambda round_, rival: 2,
    }
    store(sh, "run", bots, 100)
    assert headline(sh, "run") == "b has the highest rating, but a has more points"
    assert "puts b above a, which has more points" in shown(sh, "run")
    assert list(ranks(sh, "run", by="points"))[:2] == ["a", "b"]


def test_only_online_ratings_can_put_the_loser_first(sh):
    bots = {"early": lambda round_, _: 40 * (round_ <= 31), "late": steady}
    for rating, order in (("whole-run", ["early", "late"]), ("online", ["late", "early"])):
        store(sh, rating, bots, 60, rating=rating)
        [game] = sh.report(rating)["games"]
        assert [row["bot"] for row in game["ranking"]] == order
        assert game["trueskill"]["method"] == rating
        assert game["head_to_head"] == [
            {"bot": "early", "opponent": "late", "wins": 31, "draws": 0, "losses": 29},
            {"bot": "late", "opponent": "early", "wins": 29, "draws": 0, "losses": 31},
        ]


@pytest.mark.parametrize(
    ("rival", "rounds", "words"),
    [
        (lambda round_, _: 40 * (round_ > 9), 20, "more rounds should settle it"),
        (lambda round_, _: 40 * (round_ > 4), 8, "More rounds are needed"),
        (steady, 200, "may be equal"),
    ],
)
def test_a_close_call_is_marked_with_what_would_settle_it(sh, rival, rounds, words):
    store(sh, "run", {"a": steady, "b": rival}, rounds)
    table = shown(sh, "run")
    assert "1≈" in table and "too close to call" in table and words in table


@pytest.mark.parametrize(
    ("bots", "rounds", "is_clear"),
    [
        ([dice(40), steady], 1, False),
        ([steady] * 3, 30, False),
        ([steady, broken], 200, True),
        ([broken] * 2, 3, False),
    ],
    ids=["one round", "all drawn", "never loses", "nothing rated"],
)
def test_degenerate_runs_give_finite_figures(sh, bots, rounds, is_clear):
    store(sh, "run", dict(zip("abc", bots, strict=False)), rounds)
    assert not re.search(r"±0 |\bnan\b", shown(sh, "run"))
    for row in sh.ranking("run").values():
        assert all(math.isfinite(row[key]) for key in ("mu", "sigma", "elo", "elo_low", "elo_high"))
        assert row["elo_low"] < row["elo"] < row["elo_high"]
        assert bool(row["clear_of_next"]) == (is_clear and row["rank"] == 1)


def test_a_bot_with_no_rated_match_is_placed_last(sh):
    store(sh, "run", {"unrated": broken, "bad": broken, "good": steady}, 20, gauntlets=["bad"])
    rows = [(bot, row["rated"]) for bot, row in sh.ranking("run").items()]
    assert rows == [("good", 20), ("bad", 20), ("unrated", 0)]
    table = shown(sh, "run")
    assert "no rated match to go by: unrated" in table and "too close" not in table


def test_a_gauntlet_finds_the_elo_that_a_round_robin_does(sh):
    bots = {f"bot{mean}": dice(mean, mean) for mean in (29, 26, 23, 20)}
    store(sh, "gauntlet", bots, 150, gauntlets=["bot23"])
    store(sh, "all", bots, 150)
    ranking, whole = sh.ranking("gauntlet"), sh.ranking("all")
    assert list(ranking) == list(whole) == list(bots)
    for bot, row in ranking.items():
        assert row["elo_low"] - 20 < whole[bot]["elo"] < row["elo_high"] + 20


def test_the_overall_ranking_is_of_those_that_played_every_game(sh):
    bots = {"a": dice(23), "b": steady, "c": dice(17, 2), "choosy": dice(30, 3)}
    store(sh, "run", bots, 10, ["playoff", "playoff-match"], [[0, 1, 2, 3], [0, 1, 2]])
    report = sh.report("run")
    overall = report["overall"]["ranking"]
    assert overall == sh.opened("run").ranking() and len(overall) == 3
    assert "That leaves out choosy." in shown(sh, "run")
    gaps = [
        (elo := {row["bot"]: row["elo"] for row in ranking})["a"] - elo["c"]
        for ranking in (overall, *(game["ranking"] for game in report["games"]))
    ]
    assert gaps[0] == pytest.approx((gaps[1] + gaps[2]) / 2, abs=0.3)


def test_a_game_that_no_bot_enters_has_no_ranking(sh):
    store(sh, "run", {"a": steady, "b": dice()}, 2, ["playoff", "playoff-match"], [[], [0, 1]])
    assert [game["game"] for game in sh.report("run")["games"]] == ["playoff-match"]


def test_playing_chosen_deals_again_adds_no_certainty(sh):
    bots = {"a": lambda round_, _: [40, 40, 0, 20, 40, 0, 40, 40][(round_ - 1) % 8], "b": steady}
    for name, rounds in (("once", 8), ("often", 800)):
        store(sh, name, bots, rounds, deals=["3 7 2", "1 10 4", "5 5 9", "3 7 2"])
    once, often = sh.ranking("once")["a"], sh.ranking("often")["a"]
    for key in ("elo", "elo_low", "elo_high"):
        assert often[key] == pytest.approx(once[key], abs=0.2)
    assert "add new ones" in shown(sh, "often")


@pytest.mark.slow
def test_a_final_goes_by_points_and_level_teams_share_a_place(sh):
    start_contest(sh, baselines=[])
    for who, source in (("s901", marked(1)), ("s903", marked(2)), ("s904", "x = 1\n" + LAST)):
        hand_in(sh, who, source)
    sh("contest final --rounds 20")
    rows = grades(sh)
    assert rows["s901"]["rank"] == rows["s903"]["rank"] in ("1", "2")
    sh("contest publish")
    assert "Places go by Points" in (sh.folder / "site/final.html").read_text()
    sh("contest feedback --out out")
    assert "shared place" in (sh.folder / "out/Owls/feedback.txt").read_text()
    assert "Leave out --by" in sh.refusal("contest final --pairing knockout --by points")
