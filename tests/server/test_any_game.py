"""A contest on a game in one file, with the server."""

import csv
import html
import io
import json
import re
from pathlib import Path

import pytest
from contests import ROSTER, Server, as_json, start_contest
from support import FIRST, needs, wait_for, zip_of

GAMES = Path(__file__).parents[1] / "data" / "games"
NIM = (GAMES / "nim.py").read_text()
BETS = "def play(state):\n    assert len(state.card) == 1\n    return 'b'\n"
pytestmark = pytest.mark.slow


@needs("cc")
def test_a_contest_of_three_seats_with_secrets_goes_from_roster_to_marks(sh, tmp_path_factory):
    sh.write("roster.csv", ROSTER)
    sh.write("inbox/loser.py", FIRST)
    sh(
        "contest init --roster roster.csv --timezone UTC --baseline inbox/loser.py --game",
        GAMES / "kuhn.py(players=3)",
    )
    sh.write("arena.toml", (sh.folder / "arena.toml").read_text() + "matches = 4\n")
    server = Server(sh)
    with server.client() as visitor:
        assert "Kuhn poker" in visitor.get("/rules").text
        assert 'game = "kuhn.py(players=3)"' in html.unescape(visitor.get("/enter").text)
        assert visitor.get("/game/kuhn.py").text == (GAMES / "kuhn.py").read_text()
        in_c = visitor.get("/starter.c").text
    # A game of the team's own, by which it would win every hand, is just another file.
    rigged = (GAMES / "kuhn.py").read_text().replace("sum(paid) *", "99 *")
    files = {"bot.py": BETS, "kuhn.py": rigged, "arena.toml": 'game = "kuhn.py"\n'}
    assert server.upload("s901", zip_of(files), "bot.zip")["status"] == "accepted"
    assert server.upload("s903", in_c, "bot.c")["status"] == "accepted"
    assert server.upload("s904", "def play(state):\n    return state.cards")["status"] == "refused"
    server.wait_for_matches("Owls", 4)

    organiser, csrf = server.signed_in("organiser")
    assert "needs a game of two seats" in organiser.get("/organiser/final?pairing=swiss").text
    assert organiser.post("/organiser/final?rounds=4", data={"csrf": csrf}).status_code == 303
    wait_for(lambda: has_final(sh))
    sh("contest publish")
    assert "Owls" in organiser.get("/final").text
    marks = organiser.get("/organiser/marks.csv").text.removeprefix("\ufeff")
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(marks))}
    owls, foxes = rows["s902"], rows["s903"]
    assert (owls["source"], rows["s904"]["status"]) == ("final 1", "refused")
    assert float(owls["score_low"]) <= float(owls["score"]) <= float(owls["score_high"])
    assert (float(owls["score"]) > float(foxes["score"])) == (owls["rank"] < foxes["rank"])
    assert (owls["beats_loser"], owls["lead_vs_loser"]) == ("yes", "9.0")  # it takes every pot

    against = sh.matches("results/final-1/baselines")
    assert {row["players"].count("loser") for row in against} == {2}
    deals = {
        team: sorted(row["deal"] for row in against if team in row["players"])
        for team in ("Owls", "Foxes")
    }
    assert deals["Owls"] == deals["Foxes"] != []
    assert {sum(hand["scores"]) for row in against for hand in row["hands"]} == {0}

    sh("contest feedback")
    folder = sh.folder / "feedback" / "Owls"
    assert "Its mean score is" in (folder / "feedback.txt").read_text()
    in_final = [json.loads(line) for line in (folder / "final-matches.jsonl").open()]
    assert len({row["match"] for row in in_final}) == len(in_final) == int(owls["matches"])
    assert {row["players"][row["dice"]["seat"]] for row in in_final} == {"Owls"}

    assert "0 teams changed place" in sh("contest final --reuse 1").stdout
    server.upload("s903", BETS)
    assert "could foretell the luck" in sh.refusal("contest final --reuse 2", status=1)

    sh.write("roster.csv", ROSTER.replace("s903,Student Three,Foxes,,three@example.org\n", ""))
    sh("contest erase s903 --yes")
    assert "Foxes" not in organiser.get("/final").text + json.dumps(sh.matches("results/final-1"))
    server.check_log()


def has_final(sh):
    return any(final["complete"] for final in as_json(sh, "finals"))


def test_a_broken_game_costs_no_team_anything_and_only_the_organiser_sees_why(sh):
    trap = sh.folder / "trap"
    source = "import os\n" + NIM.replace(
        "self.left - move", f"self.left - move - (os.path.exists({str(trap)!r}) and self.lost)"
    )
    game = sh.write("games/nim.py", source)
    start_contest(sh, game="games/nim.py")
    server = Server(sh)
    organiser, _ = server.signed_in("organiser")
    team, _ = server.signed_in("s903")
    server.upload("s901", FIRST)
    server.wait_for_matches("Owls")

    game.write_text(NIM[: NIM.index("self.left - move")])
    wait_for(lambda: "SyntaxError" in organiser.get("/organiser").text)
    assert team.get("/game/nim.py").text == source
    assert server.ranking()["Owls"]["matches"] >= 8

    trap.touch()
    number = server.send("s903", FIRST).json()["id"]
    wait_for(lambda: re.search(r"nim\.py.*, line \d+, in apply", organiser.get("/organiser").text))
    for page in ("/", "/me", "/rules", "/enter", "/matches/1", f"/api/v1/versions/{number}"):
        answer = team.get(page)
        assert (answer.status_code, "AttributeError" in answer.text) == (200, False), page
    assert team.get(f"/api/v1/versions/{number}").json()["status"] == "checking"

    game.write_text(NIM)
    assert server.checked("s903", number)["status"] == "accepted"
    assert "the file of nim.py has been edited" in server.log.read_text()
    assert {row["forfeits"] for row in server.ranking().values()} == {0}


def test_nobody_is_blamed_for_matches_under_rules_that_were_put_back(sh):
    source = (GAMES / "kuhn.py").read_text()
    game = sh.write("kuhn.py", source)
    start_contest(sh, game="kuhn.py(players=3)", matches=3)
    bot = "def play(s):\n    print('saw', 'card' in dir(s))\n    return s.card and 'b'\n"
    sh("submit", sh.write("inbox/s901.py", bot), sh.write("inbox/s903.py", FIRST))
    sh("contest play")
    played = as_json(sh, "standings")["matches"]
    game.write_text(source.replace('"card":', '"held":'))
    assert f"The {played} matches under the old rules" in sh("contest play").stderr
    server = Server(sh)
    try:
        organiser, _ = server.signed_in("organiser")
        assert "forfeited 3 of 3 matches" in organiser.get("/organiser").text
        game.write_text(source)
        wait_for(lambda: "rules have changed" not in sh("contest standings").stderr)
        wait_for(lambda: "forfeited 3" not in organiser.get("/organiser").text)
        with server.client("s901") as owls:
            page = owls.get("/me").text
            assert "forfeit" not in page and "comparisons of totals" in page
        server.check_log()
    finally:
        server.process.terminate()
        server.process.wait()
    assert sum("changed the rules" in row["what"] for row in as_json(sh, "log")) == 2
    for command in ("final --rounds 1", "publish", "feedback"):
        sh(f"contest {command}")
    folder = sh.folder / "feedback/Owls"
    assert "saw True" in (log := (folder / "log.txt").read_text())
    assert "saw False" not in log and "forfeits on the ladder" not in log
    assert len((folder / "matches.jsonl").read_text().splitlines()) == played
    assert f"comparisons of totals, from {played} matches" in (folder / "feedback.txt").read_text()
    assert "comparisons of totals" in (sh.folder / "site/final.html").read_text()


@needs("c++")
def test_a_contest_on_openspiels_hearts_takes_python_and_cpp(sh):
    pytest.importorskip("pyspiel")
    sh.write("roster.csv", ROSTER)
    sh("contest init --game openspiel:hearts --roster roster.csv --timezone UTC")
    sh.write("arena.toml", (sh.folder / "arena.toml").read_text() + "matches = 4\n")
    server = Server(sh)
    with server.client() as visitor:
        assert "for 4 players" in visitor.get("/rules").text
        assert "see tensor" in visitor.get("/enter").text
        starters = {kind: visitor.get(f"/starter.{kind}").text for kind in ("py", "cpp")}
        turn = visitor.get("/play/turn?bot=random").json()
    assert all(re.fullmatch("[2-9TJQKA][CDHS]", choice["name"]) for choice in turn["legal"])
    assert server.upload("s901", starters["py"], "bot.py")["status"] == "accepted"
    assert server.upload("s903", starters["cpp"], "bot.cpp")["status"] == "accepted"
    server.wait_for_matches("Owls", 4)
    server.wait_for_matches("Foxes", 4)
    ranking = {row["team"]: row for row in as_json(sh, "standings")["ranking"]}
    assert (ranking["Owls"]["forfeits"], ranking["Foxes"]["forfeits"]) == (0, 0)
    server.check_log()
