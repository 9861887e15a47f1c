"""OpenSpiel's games, checked against OpenSpiel itself."""

import json
import shutil
from random import Random

import pytest
from support import RANDOM

import arena
from arena.games.display import display_of
from arena.games.interface import carry_on
from arena.games.position import LONGEST_HAND

pyspiel = pytest.importorskip("pyspiel")

COMPETITIVE = sorted(
    kind.short_name
    for kind in pyspiel.registered_games()
    if kind.default_loadable
    and kind.utility != pyspiel.GameType.Utility.IDENTICAL
    and pyspiel.load_game(kind.short_name).num_players() > 1
)
OWN_LUCK = ["negotiation", "tarok"]
TELLER = """
import json

def play(state):
    print(json.dumps(vars(state)))
    return state.legal_moves[-1]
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


def run(sh, game, *bots, rounds=1):
    sh.write("other.py", RANDOM)
    sh("run", *(bots or ["random", "other.py"]), "--game", game, "--rounds", rounds, "--seed", 1)
    rows = [json.loads(line) for line in sh("export").stdout.splitlines()]
    assert rows and not any(row["faults"] for row in rows)
    return rows


def states_in(game, hand):
    """In OpenSpiel alone: the state before each seat's move, and the last."""
    state, moves = game.new_initial_state(), [int(move) for move in hand["moves"]]
    while moves:
        if state.is_simultaneous_node():
            seats = range(game.num_players())
            yield from ((state, seat) for seat in seats)
            actions = [moves.pop(0) if state.legal_actions(seat) else -1 for seat in seats]
            state.apply_actions_with_legality_checks(actions)
        else:
            yield state, state.current_player()
            state.apply_action_with_legality_check(moves.pop(0))
    yield state, None


def check_returns(game, row):
    for number, hand in enumerate(row["hands"]):
        *_, (last, _) = states_in(game, hand)
        assert last.is_terminal() or len(hand["moves"]) == LONGEST_HAND
        assert hand["scores"][number:] + hand["scores"][:number] == last.returns()


def printed_by(sh, bot):
    [log] = sh.folder.glob(f"results/*/**/*{bot}*.log")
    return log.read_text()


def test_all_but_those_that_draw_their_own_luck_are_listed(sh):
    rows = json.loads(sh("games --all --format json").stdout)
    listed = {row["game"]: row for row in rows}
    assert [name for name in COMPETITIVE if f"openspiel:{name}" not in listed] == OWN_LUCK
    assert sum(name.startswith("openspiel:") for name in listed) == len(COMPETITIVE) - 2 >= 90
    for name, traits in {
        "playoff": (2, False, False, "wins"),
        "openspiel:chess": (2, False, False, "wins"),
        "openspiel:backgammon": (2, True, False, "wins"),
        "openspiel:matrix_rps": (2, False, True, "wins"),
        "openspiel:kuhn_poker": (2, True, True, "score"),
        "openspiel:hearts": (4, True, True, "score"),
    }.items():
        assert tuple(listed[name][key] for key in ("players", "chance", "secrets", "by")) == traits
    found = sh("games CHESS --players 2 --no-secrets").stdout
    assert "openspiel:antichess" in found and "dark_chess" not in found and "hearts" not in found
    assert "openspiel:" not in sh("games").stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in COMPETITIVE if name not in OWN_LUCK])
def test_every_game_is_played_as_openspiel_plays_it_and_can_be_shown(sh, name):
    row, *_ = run(sh, f"openspiel:{name}")
    check_returns(pyspiel.load_game(name), row)
    assert "failed to draw" not in next(sh.folder.glob("results/*/report.html")).read_text()


@pytest.mark.parametrize(
    "spelling",
    ["go(board_size=5,komi=2)", "goofspiel(num_cards=4,players=3)", "chess(chess960=true)"],
)
def test_options_reach_the_game(sh, spelling):
    row, *_ = run(sh, f"OpenSpiel:{spelling}")
    assert row["game"] == f"openspiel:{spelling}"
    theirs = spelling.replace("komi=2", "komi=2.0").replace("true", "True")
    check_returns(pyspiel.load_game(theirs), row)


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("2048", "a game for one player"),
        ("hanabi", "co-operative"),
        ("mfg_garnet", "a whole population"),
        ("tarok", "draws its own luck"),
        ("misere", "made from another game"),
        ("hearst", "Did you mean 'hearts'?"),
        ("go(boardsize=9)", "Did you mean 'board_size'?"),
        ("go(board_size=big)", "takes a whole number, not big"),
        ("go(board_size=99)", "supports board size up to 19"),
        ("connect_four(rows=0)", "OpenSpiel crashed"),
        ("kuhn_poker(players=9)", "a table has at most 8"),
        ("bargaining(instances_file=notes.txt)", "names a file"),
    ],
)
def test_a_game_that_cannot_be_played_is_refused_with_the_reason(sh, game, reason):
    assert reason in sh.refusal("run random greedy --game", f"openspiel:{game}")
    assert not (sh.folder / "results").exists()


@pytest.mark.parametrize("name", ["leduc_poker", "goofspiel"])
def test_a_bot_is_told_its_information_state_and_no_more(sh, name):
    sh.write("teller.py", TELLER)
    [row] = run(sh, f"openspiel:{name}", "teller.py", "random")
    told = [json.loads(line) for line in printed_by(sh, "teller").splitlines() if line[:1] == "{"]
    expected = [
        {
            "player": seat,
            "legal_moves": state.legal_actions(seat),
            "text": state.information_state_string(seat),
            "tensor": state.information_state_tensor(seat),
        }
        for number, hand in enumerate(row["hands"])
        for state, seat in states_in(pyspiel.load_game(name), hand)
        if seat in (0, 1) and row["players"][(seat + number) % 2] == "teller"
    ]
    # A trial comes before the match.
    assert expected and told[-len(expected) :] == expected


def test_a_folded_card_stays_a_secret_though_openspiels_text_shows_it(sh):
    sh.write("teller.py", TELLER)
    sh.write("folder.py", "def play(state):\n    return state.legal_moves[0]")
    run(sh, game := "openspiel:repeated_leduc_poker", "teller.py", "folder.py")
    told = printed_by(sh, "teller")
    assert "[Private: " in told and '"text": ""' in told and "Cards" not in told
    played = sh("play folder.py --seed 1 --game", game, input="Raise\nquit\n").stdout
    assert "could give away a secret" in played and "Cards (public" not in played


def test_a_program_gets_the_view_as_lines(sh):
    sh.write("echo/echo.py", ECHO)
    sh.write("echo/bot.toml", 'run = ["python3", "echo.py"]')
    run(sh, "openspiel:tic_tac_toe(opening=0)", "echo", "random")
    empty = "see\ttext\t...\\n...\\n...\nsee\ttensor\t" + "\t".join("1" * 9 + "0" * 18)
    assert empty + "\nlegal\t0\t1\t2\t3\t4\t5\t6\t7\t8\n" in printed_by(sh, "echo").replace(
        ".0", ""
    )


def test_a_bot_may_change_its_own_state(sh):
    sh.write(
        "meddler.py",
        """
        def play(state):
            assert tuple(state.spiel.legal_actions()) == state.legal_moves
            while not state.spiel.is_terminal():
                state.spiel.apply_action(state.spiel.legal_actions()[0])
            return state.legal_moves[-1]
        """,
    )
    [row] = run(sh, "openspiel:connect_four", "meddler.py", "random")
    check_returns(pyspiel.load_game("connect_four"), row)


def test_a_hand_that_would_not_end_stops_level_at_the_cap():
    turn = arena.load_game("openspiel:pig(horizon=100000)").lone_hand()
    while not turn.is_over:
        turn = turn.apply(1)  # stop, with nothing rolled
    assert (len(turn.history), turn.scores) == (LONGEST_HAND, (0, 0))


def test_people_see_and_type_the_names_of_moves(sh):
    played = sh("play random --game openspiel:chess --opening 0", input="Nf6\nquit\n").stdout
    assert "You play 3572 (Nf6)" in played and "6 |   |   |   |   |   | n |" in played
    [row] = run(sh, "openspiel:kuhn_poker")
    name = ["Pass", "Bet"][int(row["hands"][0]["moves"][2])]
    assert f"3. {row['players'][0]:8}  {name}" in sh("replay --match 1").stdout
    assert '"move":"Deal:' in next(sh.folder.glob("results/*/report.html")).read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in COMPETITIVE if name not in OWN_LUCK])
def test_every_board_and_name_can_be_had_at_any_moment(name):
    game, rng = arena.load_game(f"openspiel:{name}"), Random(1)
    state, display = game.start(game.random_deal(rng)), display_of(game)
    while True:
        for viewer in (None, *range(len(state.scores))):
            assert not any("\\x1b" in part.text for part in display.board(state, viewer))
        if state.is_over:
            break
        move = state.forced_move() if state.is_forced else rng.choice(state.legal_moves)
        assert display.name_of(state, move)
        state = state.apply(move)
    assert carry_on(state).hand_number == 2


def test_a_run_notices_another_version(sh):
    sh("run a=random b=random --game openspiel:kuhn_poker --rounds 100000 --max-time 0.1")
    version = sh.opened().report()["versions"]["openspiel"]
    sh.write("newer/open_spiel-99.dist-info/METADATA", "Name: open_spiel\nVersion: 99\n")
    sh.env["PYTHONPATH"] = str(sh.folder / "newer")
    refusal = sh.refusal("resume", status=1)
    assert f"OpenSpiel {version}, and this Python has 99" in refusal
    shutil.rmtree(sh.folder / "newer")
    sh("resume")


def test_without_the_extra_the_message_names_it(sh):
    run(sh, "openspiel:kuhn_poker")
    sh.inject("arena", "sys.modules['pyspiel'] = None")
    assert "'.[openspiel]'" in sh.refusal("run --game openspiel:chess")
    assert "'.[openspiel]'" in sh("games --all").stderr
    assert "Hand 1: " in sh("replay --match 1").stdout
