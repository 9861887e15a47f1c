"""Parameters: declared by a bot, set by its user, and a part of what the bot is."""

import pytest

import arena
from arena.botside.params import Param

BOT = """
import arena

PLACE = arena.param("place", 0, low=-1, high=0)
OTHERS = arena.param("rate", 0.5), arena.param("bold", False), arena.param("word", "plain")
print(PLACE, *OTHERS)

def play(state):
    return state.legal_moves[PLACE]
"""
ECHO = """\
import sys
for line in sys.stdin:
    keyword, *fields = line.rstrip("\\n").split("\\t")
    if keyword in ("param", "arena"):
        print(keyword, *fields, file=sys.stderr)
    if keyword in ("arena", "legal"):
        answer = "ready" if keyword == "arena" else fields[0]
    if keyword in ("arena", "go"):
        print(answer, flush=True)
"""
FIELD = "run new=bot.py old=bot.py --rounds 4 --seed 1 --workers 1"


@pytest.fixture(autouse=True)
def bot(sh):
    sh.write("bot.py", BOT)


def test_values_reach_the_bot_a_resume_the_report_a_replay_and_reuse(sh):
    sets = "--set new.place=-1 --set new.rate=2 --set new.bold=Yes --set new.word=a=b"
    assert "arena resume" in sh(f"{FIELD} --out one {sets} --max-time 0.001").stdout
    assert "new.place=-1" in sh("resume one --workers 1").stdout
    assert (sh.folder / "one/logs/new.log").read_text().count("-1 2.0 True a=b\n") > 1
    assert "False" not in (sh.folder / "one/logs/new.log").read_text()
    assert (sh.folder / "one/logs/old.log").read_text().startswith("0 0.5 False plain\n")
    values = {"place": -1, "rate": 2.0, "bold": True, "word": "a=b"}
    assert [bot["params"] for bot in sh.report("one")["bots"]] == [values, {}]
    assert "--set new.bold=true" in (sh.folder / "one/report.html").read_text()
    assert "are the same as" in sh("replay one --match 4 --debug new").stdout
    assert "DIFFERS" in sh("replay one --match 1 --debug new=bot.py --set place=0").stdout
    assert "Reused 4 of 4" in sh(f"{FIELD} --reuse one {sets}").stderr
    assert "Reused 0 of 4" in sh(f"{FIELD} --reuse one").stderr


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("new.plaice=0", "no parameter called 'plaice'. It has place, rate, bold, word."),
        ("new.place=1", "place must be at most 0, not 1"),
        ("nw.place=0", "Did you mean 'new'"),
        ("place=0", "Say whose"),
        ("new.place", "BOT.NAME=VALUE"),
    ],
)
def test_what_will_not_do_is_refused_before_play(sh, option, words):
    assert words in sh.refusal(f"{FIELD} --out run --set {option}")
    assert not (sh.folder / "run").exists()


@pytest.mark.parametrize(
    ("default", "given", "words"),
    [(0, "0.5", "a whole number"), (0.5, "nan", "a number"), (False, "maybe", "true or false")],
)
def test_a_value_must_be_of_its_defaults_kind(default, given, words):
    with pytest.raises(ValueError, match=f"x must be {words}"):
        Param("x", default).read(given)


def test_a_program_is_told_them_first(sh):
    sh.write("echo/main.py", ECHO)
    params = "[params]\nbold = true\ndepth = { default = 4, low = 1, high = 8 }\n"
    sh.write("echo/bot.toml", 'run = ["python3", "main.py"]\n' + params)
    sh("run echo random --rounds 1 --workers 1 --out run --set echo.depth=6")
    log = (sh.folder / "run/logs/echo.log").read_text()
    assert log.startswith("param bold true\nparam depth 6\narena 1\n")
    assert "at most 8" in sh.refusal("check echo --set depth=9")


def test_outside_arena_it_is_the_default_and_a_bad_declaration_says_why():
    assert arena.param("depth", 3, low=1) == 3
    for arguments, words in (
        ({"name": "two words", "default": 1}, "one short word"),
        ({"name": "depth", "default": [1]}, "must be a number, True, False or text"),
        ({"name": "depth", "default": 0, "low": 1}, "at least 1"),
        ({"name": "word", "default": "a", "low": 1}, "must be numbers"),
    ):
        with pytest.raises(ValueError, match=words):
            arena.param(**arguments)
