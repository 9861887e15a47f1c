"""What a bot prints is kept by match and move, and a replay can go straight to one of them."""

import json
import re

import pytest
from contests import start_contest, text_under
from support import FIRST, Shell

pytestmark = pytest.mark.xdist_group("prints")

TALKER = """
    import os, random
    print("loading")

    def play(state):
        place = f"{state.hand_number}.{len(state.history) + 1}"
        if len(state.history) % 4 < 2:
            print(f"python {place}", end="")
        else:
            os.write(2, f"native {place}\\n".encode())
        return random.choice(state.legal_moves)
"""
PROGRAM = """
    import sys

    for line in sys.stdin:
        word, *fields = line.split()
        if word == "arena":
            print("ready", flush=True)
        elif word == "legal":
            print("program", fields[0], file=sys.stderr, flush=True)
            move = fields[0]
        elif word == "go":
            print(move, flush=True)
"""


def kept(sh, bot, run="run"):
    lines = (sh.folder / run / f"logs/{bot}.jsonl").read_text().splitlines()
    return list(map(json.loads, lines))


def a_move_of(sh, bot, hand):
    rows = sorted(kept(sh, bot), key=lambda row: row["match"])  # any worker may finish first
    return next(row for row in rows if row["hand"] == hand and row["move"] > 2)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("prints"))
    sh.write("talker.py", TALKER)
    sh.write("program/main.py", PROGRAM)
    sh.write("program/bot.toml", 'run = ["python3", "main.py"]\n')
    sh("run talker.py program --rounds 20 --seed 1 --out run")
    return sh


def test_every_print_is_kept_with_its_own_move(played):
    matches, talker, program = (
        played.matches("run"),
        kept(played, "talker"),
        kept(played, "program"),
    )
    assert len(talker) + len(program) == sum(len(h.moves) for m in matches for h in m.hands)
    for row in talker:
        assert row["text"].split()[1:] == [f"{row['hand']}.{row['move']}"]
    for row in program:
        move = matches[row["match"] - 1].hands[row["hand"] - 1].moves[row["move"] - 1]
        assert row["text"] == f"program {move}\n"
    assert "loading" in (played.folder / "run/logs/talker.log").read_text()


def test_a_replay_shows_them_beside_the_moves(played):
    shown = played("replay run --match 1").stdout
    pairs = re.findall(
        r"^ *(\d+)\. talker .*\n(?:     .*\n)*? +talker \| \w+ \d\.(\d+)$", shown, re.M
    )
    assert pairs and all(move == printed for move, printed in pairs)
    assert "program | program" in shown and "loading" not in shown
    assert " | " not in played("replay run --match 1 --no-prints").stdout


def test_they_stay_out_of_whatever_is_shared(played):
    shared = ["export run", "report run --format html", "replay run --match 1 --format html"]
    assert not any("native" in played(command).stdout for command in shared)


@pytest.mark.slow
def test_a_page_that_is_asked_for_them_opens_at_the_move(played, browser):
    row = a_move_of(played, "talker", 2)
    flags = f"--match {row['match']} --hand 2 --move {row['move']} --format html --prints"
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(played.write("page.html", played(f"replay run {flags}").stdout).as_uri())
        assert page.inner_text(".prints .printed") == f"talker: {row['text'].strip()}"


def test_hand_and_move_go_to_one_position(played):
    row = a_move_of(played, "talker", 2)
    command = f"replay run --match {row['match']} --hand 2"
    shown = played(f"{command} --move {row['move']}").stdout
    assert f"Hand 2, move {row['move']}\n" in shown
    assert re.findall(r"\| (.*)", shown) == [row["text"].strip()]
    assert set(re.findall(r"talker \| \w+ (\d)", played(command).stdout)) == {"2"}
    assert "so it has no --move 99" in played.refusal(f"{command} --move 99")
    assert "had 2 hands" in played.refusal("replay run --match 1 --hand 3")


@pytest.mark.slow
def test_the_debugger_stops_only_at_that_position_with_the_same_dice(played):
    row = a_move_of(played, "talker", 2)
    played.write(
        "stops.py", TALKER.replace("        return", "        breakpoint()\n        return")
    )
    command = f"replay run --match {row['match']} --debug talker=stops.py --hand 2 --move"
    shown = played(command, row["move"], input="p place\nc\n").stdout
    assert f"'2.{row['move']}'" in shown and shown.count("python") <= 1
    assert "That move is the same as in the match." in shown and "On the way" not in shown
    assert "was not talker's. Its moves there are" in played.refusal(command, row["move"] + 1)


def test_reused_matches_keep_their_prints(played):
    played("run talker.py program random --rounds 2 --reuse run --out again")
    [match] = [m for m in played.matches("again") if m.round == 1 and "random" not in m.players]
    then, now = (
        [row["text"] for row in kept(played, "talker", run) if row["match"] == number]
        for run, number in (("run", 1), ("again", match.match))
    )
    assert then == now != []


def test_a_forfeit_shows_its_traceback_where_it_happened_and_a_full_log_says_so(sh):
    sh.write(
        "shaky.py",
        """
        hands = 0

        def play(state):
            global hands
            hands += len(state.history) < 2
            if hands == 3:
                print("\\x1b[2Jabout to fail")
                1 / 0
            return state.legal_moves[0]
        """,
    )
    sh.write("loud.py", FIRST.replace("return", "print('x' * 9000)\n    return"))
    sh("run shaky.py loud.py --rounds 12 --workers 1 --out run")
    row = kept(sh, "shaky")[0]
    shown = sh(f"replay run --match {row['match']} --move {row['move']}").stdout
    assert "shaky | \\x1b[2Jabout to fail" in shown and "shaky | ZeroDivisionError" in shown
    assert 2**18 <= (sh.folder / "run/logs/loud.jsonl").stat().st_size < 2**18 + 300
    assert "loud: No more of its output was kept" in sh("replay run --match 12").stdout


@pytest.mark.slow
def test_a_team_gets_its_own_prints_and_no_rivals(sh):
    start_contest(sh, baselines=["perfect"])
    for team in ("Owls", "Foxes"):
        sh.write(f"inbox/{team}.py", FIRST.replace("return", f"print('{team} think')\n    return"))
    sh.submit("inbox")
    sh("contest play")
    sh("contest final --rounds 2")
    sh("contest publish")
    sh("contest feedback --out feedback")
    own = sh.folder / "feedback/Owls"
    assert "Foxes think" not in text_under(own) and "think" not in text_under(sh.folder / "site")
    assert all("Owls think" in page.read_text() for page in own.glob("loss-*.html"))
    for file in (own / "matches.jsonl", own / "final-matches.jsonl"):
        number = json.loads(file.read_text().splitlines()[0])["match"]
        assert "Owls | Owls think" in sh("replay", file, "--match", number).stdout
