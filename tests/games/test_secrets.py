"""A bot is told its view and no more, and a game's file runs only where the user has named it."""

import json
import shutil
from collections import defaultdict
from random import Random

import pytest
from support import DATA, FIRST, Shell

import arena
from arena.games.interface import carry_on
from arena.games.views import packed_view, turn_lines

KUHN, NIM = DATA / "games/kuhn.py", DATA / "games/nim.py"
# It prints everything in its process that could be a deal, a position or an earlier hand.
SPY = """
import gc, json, os, re, sys
seen = []

def loot():
    frames = [frame for frame in sys._current_frames().values()]
    while frames[-1].f_back:
        frames.append(frames[-1].f_back)
    things = [os.environ.copy(), sys.argv, *(frame.f_locals for frame in frames), *gc.get_objects()]
    held = [each for thing in things for each in gc.get_referents(thing)]
    words = [each for each in held if isinstance(each, (str, bytes)) and len(each) < 999]
    return sorted(set(re.findall("[0-9a-f]{32}", repr(words)))), [
        repr(each) for each in things if type(each).__name__ == "Kuhn" and each.cards
    ]

def play(state):
    seen.append(vars(state))
    print(json.dumps([os.getpid(), sorted(vars(state)), *loot()]))
    return "b"
"""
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
LISTS = """
from dataclasses import dataclass
import arena

@dataclass(frozen=True)
class Odd(arena.Position):
    grid: tuple = ((1, 2), (3, None))
    uneven: tuple = ((1,), (2, 3))
    table: object = None
    words: str = "a\\tb\\nc\\\\"
    flag: bool = True
    player: int = 0
    scores = (0, 0)
    legal_moves = ("go",)

OPENING = 0

def start():
    return Odd(table={"b": {2, 1}, "a": {"x": 0.5}})
"""


@pytest.mark.parametrize(
    "name", [f"{KUHN}(players=3)", "liars-dice(players=3)", "prisoners-dilemma(turns=3)"]
)
def test_two_positions_with_the_same_view_send_the_same_bytes(name):
    game, rng, sent = arena.load_game(name), Random(1), defaultdict(set)
    for _ in range(60):
        turn = game.start(game.random_deal(rng))
        while not turn.is_over:
            if turn.player != arena.CHANCE:
                seat = turn.seat_of(turn.player)
                view = json.dumps([seat, turn.position.view(seat)], sort_keys=True)
                sent[view].add((packed_view(turn), turn_lines(turn), turn.position))
            move = turn.forced_move() if turn.is_forced else rng.choice(turn.legal_moves)
            turn = carry_on(turn.apply(move))
    assert {len({each[:2] for each in same}) for same in sent.values()} == {1}
    assert any(len(same) > 1 for same in sent.values())  # so some did differ in their secrets


def test_the_order_in_which_a_view_was_made_tells_nothing(tmp_path):
    made = 'return {"card": self.cards[player : player + 1], "bets": self.bets}'
    by_secrets = 'return {"all": dict.fromkeys(self.cards, 0), "set": {str(c) for c in self.cards}}'
    assert made in KUHN.read_text()
    (file := tmp_path / "leaky.py").write_text(KUHN.read_text().replace(made, by_secrets))
    start = arena.load_game(str(file)).start("any")
    one, other = start.apply(0).apply(1), start.apply(1).apply(0)
    assert (packed_view(one), turn_lines(one)) == (packed_view(other), turn_lines(other))


@pytest.fixture(scope="module")
def spied(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("spied"))
    shutil.copy(KUHN, sh.folder)
    sh.write("spy.py", SPY)
    sh.write("echo/main.py", ECHO)
    sh.write("echo/bot.toml", 'run = ["python3", "main.py"]\n')
    told = sh("run spy.py echo --game kuhn.py --rounds 4 --seed 1 --move-time 20 --out run").stderr
    assert "leave out --seed" in told
    return sh


@pytest.mark.xdist_group("spied")
def test_a_bot_that_searches_its_process_finds_no_deal_and_no_other_hand(spied):
    deals, hands = {match.deal for match in spied.matches("run")}, defaultdict(set)
    for line in (spied.folder / "run/logs/spy.jsonl").read_text().splitlines():
        printed = json.loads(line)
        process, names, words, positions = json.loads(printed["text"])
        assert names == ["bets", "card", "legal_moves", "player"]
        assert deals.isdisjoint(words) and positions == []
        hands[process].add(printed["hand"])
    assert sorted(map(sorted, hands.values())) == [[1], [2]]


@pytest.mark.xdist_group("spied")
def test_a_program_is_told_its_view_and_no_deal_moves_or_scores(spied):
    lines = [
        line.split("\t") for line in (spied.folder / "run/logs/echo.log").read_text().splitlines()
    ]
    keywords = {line[0] for line in lines} - {"end"}  # it may be ended before it reads that
    assert keywords == {"arena", "match", "seat", "see", "legal", "go"}
    assert {line[1] for line in lines if line[0] == "see"} == {"bets", "card"}


@pytest.mark.xdist_group("spied")
def test_every_hand_of_a_match_has_the_same_luck_and_the_seats_turn(spied):
    for match in spied.matches("run"):
        first, second = match.hands
        assert first.moves == second.moves and list(first.scores) == list(second.scores)[::-1]
        assert first.scores[0] == (2 if first.moves[0] > first.moves[1] else -2)


@pytest.mark.xdist_group("spied")
def test_debugging_gives_a_bot_what_the_match_gave_it(spied):
    spied.write(
        "checks.py", "def play(state):\n    assert not hasattr(state, 'cards')\n    return 'b'"
    )
    told = spied("replay run --match 1 --game kuhn.py --debug spy=checks.py").stdout
    assert "All 2 moves are the same" in told


def test_a_programs_lines_flatten_what_is_even_and_number_what_is_not(tmp_path):
    (file := tmp_path / "odd.py").write_text(LISTS)
    assert turn_lines(arena.load_game(str(file)).start("start")).replace(
        "\t", "|"
    ).splitlines() == [
        *(
            "hand|1",
            "seat|0",
            "scores|0|0",
            "see|grid|1|2|3|",
            "see|uneven.0|1",
            "see|uneven.1|2|3",
        ),
        *("see|table.a.x|0.5", "see|table.b|1|2", r"see|words|a\tb\nc\\", "see|flag|true"),
        *("see|player|0", "legal|go"),
    ]


def test_a_strangers_run_runs_no_file_and_goes_on_only_with_its_own(sh):
    marker = sh.folder / "ran"
    source = f"{NIM.read_text()}\nimport contextlib\nwith contextlib.suppress(OSError):\n"
    sh.write("theirs/nim.py", f"{source}    open({str(marker)!r}, 'w').close()\n")
    sh.write("first.py", FIRST)
    sh("run first.py random --game theirs/nim.py --rounds 9000 --max-time 0.01 --out run")
    marker.unlink()
    for folder in ("", "run/"):
        shutil.copy(sh.folder / "theirs/nim.py", sh.folder / f"{folder}nim.py")
    sh.write("run/arena.toml", 'game = "nim.py"')
    for where, run in ((sh, "run"), (Shell(sh.folder / "run"), ".")):
        for command in ("report --format html", "replay --match 1", "export"):
            assert "first" in where(command, run).stdout
        assert "--game nim.py" in where.refusal("resume", run, status=1)
    sh.write("edited.py", f"{source}    open({str(marker)!r}, 'a').close()\n")
    assert "is not the file" in sh.refusal("resume run --game edited.py", status=1)
    assert not marker.exists()
    sh.write("arena.toml", 'game = "nim.py"')
    assert "Nim(left=" in sh("replay run --match 1").stdout and marker.exists()
    before = len(sh.matches("run"))
    sh("resume run --max-time 0.01")
    assert len(sh.matches("run")) > before


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("1 // (self.left - 2)", "ZeroDivisionError"),
        pytest.param("while self.left == 2: pass", "had not returned", marks=pytest.mark.slow),
    ],
)
def test_a_game_that_fails_stops_the_run_with_its_own_traceback_and_is_no_forfeit(sh, line, words):
    # Only in a referee, so that the check before the run does not find it first.
    trap = f"        if 'referee_main' in str(__import__('sys').orig_argv):\n            {line}\n"
    apply = "    def apply(self, move):\n"
    sh.write("broken.py", NIM.read_text().replace(apply, apply + trap))
    told = sh("run a=random b=random --game broken.py --out run", status=1).stderr
    assert words in told and line in told and 'File "broken.py"' in told
    assert "forfeit" not in told and "arena/" not in told


def test_two_files_of_one_name_are_refused(sh):
    for folder in "ab":
        sh.write(f"{folder}/nim.py", f"{NIM.read_text()}# {folder}")
    assert "Rename one" in sh.refusal("run random greedy --game a/nim.py --game b/nim.py")


def test_what_a_bot_in_two_seats_prints_is_shown_for_the_seat_that_printed_it(sh):
    sh.write("memo.py", "def play(state):\n    print('seat', state.player)\n    return 'p'")
    sh("run memo.py random --rounds 1 --seed 1 --out run --game", f"{KUHN}(players=3)")
    assert sh.matches("run")[0].players.count("memo") == 2
    told = sh("replay run --match 1 --hand 1 --game", KUHN).stdout
    seats = {
        line.split(" | ")[0].strip(): line[-1] for line in told.splitlines() if " | seat" in line
    }
    assert told.count("| seat") >= len(set(seats.values())) == 2
    own = sh("replay run --match 1 --hand 1 --view memo --game", KUHN).stdout
    assert {line[-1] for line in own.splitlines() if " | seat" in line} == {seats["memo"]}
