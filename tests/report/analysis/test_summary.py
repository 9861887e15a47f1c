import warnings

import pytest
from report.analysis.made_up import steady, store
from support import Shell

import arena
from arena.testing import position

pytestmark = pytest.mark.xdist_group("summary")


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("house"))
    sh.write("bots/broken.py", "")
    sh.write("bots/broken_too.py", "")
    sh("run --rounds 20 --workers 1 --seed 1 --rating online")
    return sh, sh.report()["games"][0], sh.matches()


def test_anyone_can_recompute_trueskill_from_the_export(house):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import trueskill
    _, game, matches = house
    parameters = dict(game["trueskill"])
    assert parameters.pop("method") == "online"
    system = trueskill.TrueSkill(**parameters)
    ratings = {row["bot"]: system.create_rating() for row in game["ranking"]}
    for match in matches:
        if len(match["faults"]) < 2:
            first, second = match["players"][:: -1 if match["winner"] == match["players"][1] else 1]
            ratings[first], ratings[second] = trueskill.rate_1vs1(
                ratings[first], ratings[second], drawn=match["winner"] is None, env=system
            )
    shift = 25 - sum(rating.mu for rating in ratings.values()) / len(ratings)
    for row in game["ranking"]:
        assert row["mu"] == pytest.approx(ratings[row["bot"]].mu + shift, abs=1e-4)
        assert row["sigma"] == pytest.approx(ratings[row["bot"]].sigma, abs=1e-4)


def test_the_records_add_up(house):
    _, game, matches = house
    for row in game["ranking"]:
        own = [match for match in matches if row["bot"] in match["players"]]
        assert row["wins"] == sum(match["winner"] == row["bot"] for match in own)
        assert row["draws"] == sum(not match["winner"] and not match["faults"] for match in own)
        assert row["wins"] + row["draws"] + row["losses"] == len(own)
        assert row["forfeits"] == (len(own) if row["bot"].startswith("broken") else 0)
        assert row["house"] != row["bot"].startswith("broken")


def test_the_house_bots_rank_as_they_should(house):
    rank = {row["bot"]: row["rank"] for row in house[1]["ranking"]}
    assert rank["perfect"] == 1 and house[1]["ranking"][0]["losses"] == 0
    assert rank["minimax"] < rank["greedy"] < rank["random"] > rank["mcts"]


def test_mistakes_are_the_solvers(house):
    _, game, matches = house
    assert not game["mistakes"]["sampled"]
    bots = {bot["bot"]: bot for bot in game["mistakes"]["bots"]}
    assert (bots["perfect"]["accuracy"], bots["perfect"]["points_given"]) == (1, 0)
    assert bots["broken"]["accuracy"] is None
    assert bots["random"]["accuracy"] < bots["minimax"]["accuracy"] < 1
    for blunder in bots["random"]["worst_moves"]:
        moves = matches[blunder["match"] - 1]["hands"][blunder["hand"] - 1]["moves"]
        assert moves[blunder["move_number"] - 1] == blunder["played"]
        values = arena.solve(position("playoff", blunder["deal"], blunder["moves_before"]))
        assert (
            values[int(blunder["better"])] - values[int(blunder["played"])] == blunder["cost"] > 0
        )


def test_what_a_bot_gives_away_is_what_perfect_wins_by(sh):
    sh("run perfect random --workers 1 --rounds 20 --seed 1")
    lead = sum(
        (hand["scores"][0] - hand["scores"][1]) * (1 if match["players"][0] == "perfect" else -1)
        for match in sh.matches()
        for hand in match["hands"]
    )
    assert sh.report()["games"][0]["mistakes"]["bots"][1]["points_given"] == lead > 0


def test_a_large_run_is_sampled_and_says_so(sh):
    store(sh, "run", {"a": steady, "b": steady}, 1000)
    mistakes = sh.report("run")["games"][0]["mistakes"]
    assert (mistakes["sampled"], mistakes["matches_analysed"]) == (True, 200)
    assert "fixed sample of 200" in sh("report run --format html").stdout
