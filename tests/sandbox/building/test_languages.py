"""Bots in other languages are bots like any other."""

import hashlib
import json
import re

import pytest
from contests import Server, start_contest
from support import CONFINED, FIRST, needs, needs_full_sandbox, zipped

from arena.sandbox.building.cache import forget

TOOLS = {
    "c": "gcc",
    "cpp": "g++",
    "rust": "rustc",
    "go": "go",
    "java": "javac",
    "javascript": "node",
}
EVERY_TOOL = needs(*TOOLS.values())
C_FIRST = r"""
#include <stdio.h>
#include <string.h>
const char *pick(char *legal);
int main(void) {
    char line[9999], legal[9999];
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "arena", 5)) puts("ready");
        if (!strncmp(line, "legal", 5)) strcpy(legal, line + 6);
        if (!strncmp(line, "go", 2)) puts(pick(legal));
        fflush(stdout);
    }
}
"""
C_PICK = '#include <string.h>\nconst char *pick(char *legal) { return strtok(legal, "\\t\\n"); }\n'
ECHO = """\
import sys
for line in sys.stdin:
    print(line, end="", file=sys.stderr, flush=True)
    keyword, *fields = line.rstrip("\\n").split("\\t")
    if keyword == "legal":
        move = fields[0]
    if keyword in ("arena", "go"):
        print("ready" if keyword == "arena" else move, flush=True)
"""


def starters(sh):
    for language in ("python", *TOOLS):
        sh(f"new inbox/{language}-bot --game all --language", language)
    return sorted((sh.folder / "inbox").iterdir())


@EVERY_TOOL
@pytest.mark.slow
def test_a_starter_in_each_language_plays_confined_and_repeats(sh):
    starters(sh)
    games = "playoff-match,combination-piles"
    for out, workers in (("one", 1), ("two", 2)):
        sh(
            f"run inbox --game {games} --rounds 2 --seed 5 {CONFINED} --out {out} --workers",
            workers,
        )
    matches = sh.matches("one")
    assert len(matches) == 2 * 2 * 21 and not any(match.faults for match in matches)
    assert sh("export one").stdout == sh("export two").stdout


@EVERY_TOOL
@pytest.mark.slow
def test_a_starter_in_each_language_can_be_uploaded(sh):
    suffixes = ("py", "c", "cpp", "rs", "go", "java", "js")
    start_contest(
        sh, "id,name,team\n" + "".join(f"{each},Student {each},{each}\n" for each in suffixes)
    )
    server = Server(sh)
    with server.client() as visitor:
        assert visitor.get("/enter").text.count('href="/starter.') == 7
        for each in suffixes:
            version = server.upload(
                each, visitor.get(f"/starter.{each}").content, f"my bot (1).{each}"
            )
            assert version["status"] == "accepted", version["check"]
    for each in suffixes:
        server.wait_for_matches(each)
    assert {row["forfeits"] for row in server.ranking().values()} == {0}


@pytest.mark.parametrize(
    ("game", "deal", "expected"),
    [
        (
            "playoff-match",
            "3 7 2",
            "hand 1|scores 0 0|row 3 7 2|mine 1 2 3 4 5 6 7 8 9 10|theirs 1 2 3 4 5 6 7 8 9 10|"
            "privileges 1 1|legal 2 9",
        ),
        (
            "combination",
            "1R 2R 3R 4R 5R 6R 7R 8R 1B 2B 3B 4B 5B 6B 7B 8B / "
            "1R 2R 3R 4R 5R 6R 7R 8R 9R 9R 10R 10R / "
            "1B 2B 3B 4B 5B 6B 7B 8B 9B 9B 10B 10B",
            "hand 1|scores 0 0|colour R|layout 1R 2R 3R 4R 5R 6R 7R 8R 1B 2B 3B 4B 5B 6B 7B 8B|"
            "piles 1R 2R 3R 4R 5R 6R 7R 8R 1B 2B 3B 4B 5B 6B 7B 8B|down|"
            "mine 1R 2R 3R 4R 5R 6R 7R 8R 9R 9R 10R 10R|"
            "theirs 1B 2B 3B 4B 5B 6B 7B 8B 9B 9B 10B 10B",
        ),
    ],
    ids=["playoff", "combination"],
)
def test_what_a_bot_is_told(sh, game, deal, expected):
    sh.write("echo/main.py", ECHO)
    sh.write("echo/bot.toml", 'run = ["python3", "main.py"]\n')
    one, two, rest = deal.split(" ", 2)  # a second deal, so that some process plays on
    sh(
        "run echo random --workers 1 --out run --game",
        game,
        "--deals",
        sh.write("deals.txt", f"{deal}\n{two} {one} {rest}\n"),
    )
    told = (sh.folder / "run/logs/echo.log").read_text().replace("\t", " ").replace("\n", "|")
    match = next(each for each in sh.matches("run") if each.players[0] == "echo")
    seed, _, after = told.partition(f"match {game} 0 ")[2].partition("|")
    assert told.startswith("arena 1|") and 0 <= int(seed) < 2**53
    assert f"|deal {deal}|moves|{expected}|" in told and after.startswith("deal ")
    heard = told.partition(f"|deal {deal}|moves|")[2].partition("|match ")[0]
    moves = [
        move for line in heard.split("|") if line.startswith("moves") for move in line.split()[1:]
    ]
    assert moves == [move for hand in match.hands for move in hand.moves][: len(moves)] != []

    # A process may be ended before it reads its last `end`, and which that is depends on the pace.
    followed = [
        each for process in told.split("arena 1|") for each in process.split("|match ")[:-1]
    ]
    assert followed
    for lines in followed:
        place, dealt = re.search(r"(\d) \d+\|deal ([^|]+)", lines).groups()
        [hands] = [
            each.hands
            for each in sh.matches("run")
            if (each.players[int(place)], each.deal) == ("echo", dealt)
        ]
        first, second = (sum(hand.scores[seat] for hand in hands) for seat in (0, 1))
        assert lines.endswith(f"|end {first} {second}")


@needs("gcc")
def test_folders_and_downloads_are_sorted_into_programs_and_python(sh):
    with_bom = ("\ufeff" + C_FIRST).replace("\n", "\r\n")
    files = {
        "onestudent_1_20001_bot-1.c": with_bom,
        "onestudent_1_20002_pick.c": C_PICK,
        "twostudent_2_20003_agent.py": FIRST,
        "twostudent_2_20004_main.c": "int main(void) { return broken; }",
        "sixstudent_6_20005_bot.c": "int main(void) { return missing; }\n",
    }
    rows = {row["bot"]: row for row in sh.submit(zipped(sh.folder / "canvas.zip", files), status=1)}
    assert [rows[f"{name}student"]["outcome"] for name in ("one", "two", "six")] == [
        "entered",
        "entered",
        "refused",
    ]
    assert "bot.c:1:25: error: ‘missing’ undeclared" in rows["sixstudent"]["detail"]  # noqa: RUF001
    sh("run onestudent twostudent --rounds 2")
    assert [match.faults for match in sh.matches()] == [[], []]


@needs("gcc")
def test_a_build_that_fails_is_its_own_bots_fault_alone(sh):
    sh.write("a.c", "int main(void) { return missing; }\n")
    sh.write("b.c", C_FIRST + C_PICK)
    sh("run a.c b.c random --rounds 2 --workers 1")
    assert {bot: row["forfeits"] for bot, row in sh.ranking().items() if row["forfeits"]} == {
        "a": 4
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "files"),
    [
        pytest.param(
            "java", {"src/cup/Helper.java": "package cup;\nclass Helper {}\n"}, marks=needs("javac")
        ),
        pytest.param(
            "go",
            {"go.mod": "module bot\n\ngo 1.18\n", "src/cup/more.go": "package main\n"},
            marks=needs("go"),
        ),
        pytest.param("rust", {"src/cup/helper.rs": "pub fn one() {}\n"}, marks=needs("rustc")),
        pytest.param(
            "javascript", {"src/cup/helper.js": "exports.one = 1;\n"}, marks=needs("node")
        ),
    ],
)
def test_a_folder_of_sources_is_one_bot(sh, language, files):
    sh("new mine/src/cup/Player --language", language)
    [main] = (sh.folder / "mine/src/cup").iterdir()
    before, after = {
        "java": ("package cup;\n", ""),
        "rust": ("", "mod helper;\n"),
        "javascript": ("", 'require("./helper");\n'),
    }.get(language, ("", ""))
    main.write_text(before + main.read_text().replace("class Bot", "public class Strong") + after)
    for name, text in files.items():
        sh.write(f"mine/{name}", text)
    assert sh("check mine --game playoff").stdout.endswith("mine passed.\n")


@needs("gcc")
def test_a_recipe_builds_once_and_says_what_it_enters(sh):
    sh.write("made/code.c", C_FIRST + C_PICK)
    sh.write("made/build.sh", "#!/bin/sh\r\ngcc -o player code.c\r\n")
    sh.write("made/bot.toml", 'build = ["./build.sh"]\nrun = ["./player"]\ngames = ["playoff"]\n')
    sh.env["ARENA_CACHE"] = str(sh.folder / "cache")
    assert sh("check made").stdout.count("pass ") == 1
    [player] = (sh.folder / "cache").rglob("player")
    built = player.stat().st_mtime_ns
    sh("run made random --rounds 2")
    assert [each.stat().st_mtime_ns for each in (sh.folder / "cache").rglob("player")] == [built]


@needs("gcc")
def test_one_entrys_builds_can_be_forgotten(sh, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(sh.folder / "cache"))
    sh.env["ARENA_CACHE"] = str(sh.folder / "cache")
    gone, kept = (
        hashlib.sha256(sh.write(f"{name}.c", f"{C_FIRST}{C_PICK}// {name}").read_bytes())
        for name in ("gone", "kept")
    )
    forget(gone.hexdigest())  # before there is a cache
    sh("run gone.c kept.c --rounds 2")
    forget(gone.hexdigest())
    left = [path.name[:64] for path in (sh.folder / "cache/builds").iterdir()]
    assert left == [kept.hexdigest()] * 2  # its build and its lock


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('run = "perl bot.pl"', "run must be a short list of words"),
        ('rum = ["perl"]', "'rum'; it takes run"),
        ('run = ["perl bot.pl"]', 'as in ["perl", "bot.pl"]'),
        ('run = ["bot.toml"]', 'write "./bot.toml"'),
        ("", "does not say how to run it"),
        ('run: ["perl"]', "cannot be read"),
        ("run = [perl]", "cannot be read"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(sh, text, words):
    sh.write("mine/bot.toml", text)
    assert words in sh.refusal("check mine", status=1)


def test_a_missing_toolchain_is_named_and_is_no_forfeit(sh):
    sh("new far --language go")
    sh.env["PATH"] = str(sh.folder)
    done = sh("run far.go random greedy --rounds 2")
    assert "far sits out. It needs go," in done.stderr and "golang-go" in done.stderr
    assert [match.faults for match in sh.matches()] == [[], []]
    [row] = json.loads(sh("submit far.go --format json", status=1).stdout)
    assert row["detail"].startswith("toolchain: It needs go")


@needs("gcc")
def test_a_plug_in_game_is_played_from_its_legal_moves(sh, plugin):
    sh("new mine.c")
    assert sh("check mine.c --game pebbles").stdout.endswith("mine passed.\n")


HELLO = '#include <stdio.h>\nint main(void) { puts("Hello"); }\n'


@needs("gcc")
@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({"bot.c": C_FIRST + C_PICK, "trial.c": HELLO}, "is bot.c, and not trial.c"),
        ({"src/main.c": C_FIRST + C_PICK, "build/CMakeFiles/3.9/Id.c": HELLO}, ""),
    ],
    ids=["a second main", "CMake's folder"],
)
def test_a_project_with_other_programs_in_it_is_one_bot(sh, files, note):
    told = sh("check --game playoff", zipped(sh.folder / "mine.zip", files)).stdout
    assert told.endswith("mine passed.\n") and note in told


@pytest.mark.slow
@needs("go")
@needs_full_sandbox
def test_a_go_entry_cannot_change_the_library_that_the_next_is_given(sh):
    sh.env["ARENA_CACHE"] = str(sh.folder / "cache")
    for name in ("first", "second"):
        sh(f"new {name} --language go")
    sh("check first.go --game playoff")
    [library] = sh.folder.glob("cache/builds/go-*/")
    before = {path: path.read_bytes() for path in library.rglob("*") if path.is_file()}
    assert before
    sh.write("third/build.sh", f"echo poison > {next(iter(before))}")
    sh.write("third/bot.toml", 'build = ["sh", "build.sh"]\nrun = ["./player"]\n')
    assert "Permission denied" in sh("check third --game playoff", status=1).stdout
    sh("check second.go --game playoff")
    assert before == {path: path.read_bytes() for path in library.rglob("*") if path.is_file()}
