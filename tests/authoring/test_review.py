"""Why did I lose? `arena review`, the exports of moves and times, and a program's input."""

import csv
import io
import json
import re

import pytest
from support import DATA, RANDOM, Shell, needs_core

import arena
from arena.testing import position

ECHO = """
import sys
for line in sys.stdin:
    print(line, end="", file=sys.stderr, flush=True)
    keyword, *fields = line.rstrip("\\n").split("\\t")
    if keyword == "legal":
        move = fields[-1]
    if keyword in ("arena", "go"):
        print("ready" if keyword == "arena" else move, flush=True)
"""
SLOW = """
import time
def play(state):
    end = time.process_time() + 0.04
    while time.process_time() < end:
        pass
    return state.legal_moves[0]
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("review"))
    sh("run random perfect greedy --rounds 6 --seed 1")
    return sh


def rows_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_each_move_is_exported_with_what_it_cost(played):
    moves, matches = rows_of(played("export --moves")), played.matches()
    assert [row["move"] for row in moves] == [
        move for match in matches for hand in match["hands"] for move in hand["moves"]
    ]
    assert {row["cost"] for row in moves if row["bot"] == "perfect"} == {0, None}
    worst = max(moves, key=lambda row: (row["hand"] == 1, row["cost"] or 0))
    match = matches[worst["match"] - 1]
    before = match["hands"][0]["moves"][: worst["move_number"] - 1]
    values = arena.solve(position("playoff", match["deal"], before), match=True)
    assert values[int(worst["better"])] - values[int(worst["move"])] == worst["cost"] > 0
    table = list(csv.DictReader(io.StringIO(played("export --moves --format csv").stdout)))
    assert table == [{k: "" if v is None else str(v) for k, v in row.items()} for row in moves]


def test_a_review_of_a_solved_game_is_the_exact_mistakes_of_the_losses(played):
    lost = {
        match["match"]
        for match in played.matches()
        if "random" in match["players"] and match["winner"] not in ("random", None)
    }
    expected = [
        {"played" if key == "move" else key: value for key, value in row.items() if key != "bot"}
        for row in rows_of(played("export --moves"))
        if row["match"] in lost and row["bot"] == "random" and row["cost"]
    ]
    found = json.loads(played("review --bot random --losses 99 --format json").stdout)
    assert expected and sorted(found, key=lambda row: row["match"]) == expected
    assert "has no loss" in played("review --bot perfect").stderr
    assert "Did you mean 'random'?" in played.refusal("review --bot randum")
    assert "with --bot" in played.refusal("review")


@needs_core
def test_a_whole_loss_is_reviewed_and_an_estimate_is_never_called_exact(sh):
    sh("run random minimax --game combination --rounds 1 --seed 1")
    sh.write("matches.jsonl", sh("export").stdout)
    found = json.loads(sh("review matches.jsonl --bot random --format json").stdout)
    assert {row["exact"] for row in found if row["move_number"] < 12} == {False}
    exact = {(row["hand"], row["move_number"]): row["cost"] for row in found if row["exact"]}
    judged = [
        row for row in rows_of(sh("export --moves")) if row["cost"] and row["bot"] == "random"
    ]
    assert judged and all(exact[row["hand"], row["move_number"]] == row["cost"] for row in judged)
    page = sh("review --bot random --format html").stdout
    [replay] = json.loads(re.search('id="replay-data">(.*?)</script>', page)[1])["replays"]
    [match], last = sh.matches(), replay["frames"][-1]
    margin = sum(hand["scores"][0] - hand["scores"][1] for hand in match["hands"])
    assert (last["lead"], last["exact"]) == (-abs(margin), True)
    assert "Likely mistake" in page


def test_another_game_is_not_reviewed_but_its_moves_are_exported(sh):
    sh("run random hold-at-20 --game pig --rounds 1")
    assert "for Sackson's games" in sh.refusal("review --bot random")
    rows = rows_of(sh("export --moves"))
    assert {row["bot"] for row in rows if row["move"].isdigit()} == {None}
    assert {row["cost"] for row in rows} == {None}


def test_timings_are_each_seats_seconds(sh):
    sh.write("slow.py", SLOW)
    sh("run slow.py random --rounds 2 --seed 1")
    rows = rows_of(sh("export --timings"))
    assert {row["players"].index("slow") for row in rows} == {0, 1}
    for row in rows:
        timings = dict(zip(row["players"], row["timings"], strict=True))
        slow, quick = timings["slow"], timings["random"]
        # The portable clock ticks every 10 ms, so a quick move may take no time on it.
        assert 0 <= quick["mean"] < 0.02 < slow["mean"] <= slow["worst"] < 1
    header = sh("export --timings --format csv").stdout.partition("\n")[0]
    assert header.endswith("mean0,worst0,mean1,worst1")


def test_head_to_head(played):
    met = [each for each in played.matches() if set(each["players"]) == {"random", "greedy"}]
    won, drawn, lost = ([m["winner"] for m in met].count(w) for w in ("greedy", None, "random"))
    assert re.search(f"random +{won} +{drawn} +{lost} ", played("report --bot greedy").stdout)
    grid = played("report --head-to-head").stdout.partition("Head to head")[2]
    assert re.search(f"greedy .* {(won + drawn / 2) / 6:.0%}", grid)


@pytest.mark.parametrize("game", ["playoff", "pig", DATA / "games/kuhn.py"])
def test_a_programs_input_is_what_it_was_sent(sh, game):
    sh.write("echo/echo.py", ECHO)
    sh.write("echo/bot.toml", 'run = ["python3", "echo.py"]\n[params]\ndepth = { default = 3 }\n')
    sh("run echo random --rounds 1 --set echo.depth=5 --game", game)
    file = ["--game", game] * (game not in ("playoff", "pig"))
    lines = sh("replay --match 1 --input echo", *file).stdout
    prints = (sh.folder.glob("results/*/logs/*echo*.jsonl")).__next__().read_text().splitlines()
    heard = "".join(json.loads(line)["text"] for line in prints)

    def plain(text):
        return [
            line
            for line in text.splitlines()
            if not line.startswith(("go", "end", "param", "arena"))
        ]

    assert lines.startswith("param\tdepth\t5\narena\t1\nmatch\t")
    assert plain(lines) == plain(heard) != [] and lines.splitlines()[-1].startswith("end\t")


def test_a_run_keeps_more_prints_if_asked(sh):
    sh.write("chatty.py", RANDOM.replace("    return", "    print('x' * 5000)\n    return"))
    for size, is_kept in ((), False), (("--log-size", 4), True):
        sh("run chatty.py random --rounds 20", *size)
        shown = sh("replay --match 20").stdout
        assert ("xxx" in shown, "--log-size raises it" in shown) == (is_kept, not is_kept)


def test_a_duel_that_goes_on_tests_the_same_bot(sh):
    sh("duel z=perfect a=random --game playoff --seed 1 --max-matches 2 --out first")
    assert "z is stronger than a" in sh("duel --reuse first --exit-status").stdout


def test_an_undecided_duel_goes_on_to_the_verdict_that_a_longer_one_gives(sh):
    first = sh("duel greedy random --game playoff-match --seed 2 --max-matches 10 --out first")
    assert "To go on: arena duel --reuse first" in first.stdout
    assert "larger --max-matches" in sh.refusal("duel --reuse first --max-matches 10")
    assert "own --elo1" in sh.refusal("duel --reuse first --elo1 5")
    going_on = sh("duel --reuse first --max-matches 900 --format json")
    whole = sh("duel greedy random --game playoff-match --seed 2 --max-matches 900 --format json")
    assert "Reused 10 of" in going_on.stderr and going_on.stdout == whole.stdout
    assert (
        sh("duel greedy random --reuse first --max-matches 900 --format json").stdout
        == whole.stdout
    )


@pytest.mark.slow
@needs_core
def test_every_embedded_match_that_was_judged_has_its_marks(sh):
    bots = [f"bot{number}=random" for number in range(9)]
    sh("run --game combination --rounds 2 --seed 1 --out run", *bots)
    assert not sh.report("run")["games"][0]["mistakes"]["sampled"]
    page = (sh.folder / "run/report.html").read_text()
    replays = json.loads(re.search('id="replay-data">(.*?)</script>', page)[1])["replays"]
    costly = [row["match"] for row in rows_of(sh("export run --moves")) if row["cost"]]
    assert len(replays) > 30
    for number, replay in replays.items():
        assert sum("mistake" in frame for frame in replay["frames"]) == costly.count(int(number))
