import json
import re
from dataclasses import astuple
from importlib.resources import files
from pathlib import Path

import pytest
from support import FIRST

from arena.authoring.starter import starter_source, write_starter
from arena.contest.copying.pairs import Work, similar_pairs
from arena.errors import ArenaError

ROOT = Path(__file__).parents[3]
TUTORIAL = dict(
    re.findall(r"```python\n# (\w+)\.py\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
)
FEW_LINES = """
def play(state):
    spread = {move: abs(hash(move) % 7 - len(state.row)) for move in state.legal_moves}
    return min(spread, key=spread.get)
"""
JUNK = (ROOT / "arena/entries/files.py").read_text("utf-8")


@pytest.fixture
def work(tmp_path):
    def write(owner, source, label="1", name="bot.py", earlier=False):
        path = tmp_path / owner / label / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return Work(owner, label, tmp_path / owner / label, earlier)

    return write


def found(*works, handouts=(), **options):
    return [(*pair.teams, pair.similarity) for pair in similar_pairs(works, handouts, **options)]


@pytest.mark.parametrize("name", ["plain", "textbook", "negamax"])
def test_a_disguise_changes_nothing(work, bots, disguise, name):
    assert found(work("a", bots[name]), work("b", disguise(bots[name]))) == [("a", "b", 1)]


def test_a_formatter_changes_nothing(work, bots):
    wrapped = bots["plain"].replace("beta, me)", "beta,\n me,\n)").replace("3,", "0x3,")
    wrapped = wrapped.replace("if alpha >= beta:\n", "if (\nalpha >= beta\n): ")
    wrapped = wrapped.replace("best_moves = []\n", "best_moves: list[int] = [];")
    assert found(work("a", bots["plain"]), work("b", wrapped)) == [("a", "b", 1)]


def test_padding_hides_nothing(work, bots):
    assert found(work("a", bots["plain"]), work("b", JUNK + bots["plain"])) == [("a", "b", 1)]


def test_independent_searches_are_not_reported(work, bots):
    assert found(*(work(*bot) for bot in bots.items()), least=0.2) == []


def test_what_everyone_was_given_is_not_reported(work, tmp_path):
    games = ("playoff", "combination", "all")
    starters = [write_starter(str(tmp_path / f"s{at}"), game) for at, game in enumerate(games)]
    given = [*starters, *(ROOT / "bots").rglob("*.py")]
    for source in (*(path.read_text("utf-8") for path in given), *TUTORIAL.values()):
        assert found(work("a", source), work("b", source), least=0) == []


def test_the_shipped_examples_are_the_manuals():
    examples = files("arena.contest.copying") / "examples"
    shipped = {file.name[:-4]: file.read_text("utf-8") for file in examples.iterdir()}
    assert shipped == {**TUTORIAL, "example": (ROOT / "bots/example.py").read_text("utf-8")}


def test_tiny_bots_and_small_edits_are_not_reported(work):
    tiny = "def play(s):\n    return sorted(s.legal_moves, key=lambda m: len(s.apply(m).row))[0]\n"
    edited = TUTORIAL["third"].replace("/ 4", "* 0.3").replace("depth == 0", "not depth")
    for source in (tiny, edited):
        assert found(work("a", source), work("b", source), least=0) == []


def test_handouts_are_discounted_and_hide_no_copy(work, bots):
    handout = work("teacher", JUNK, name="week 1/tools.py").path
    works = [work("a", JUNK + bots["plain"]), work("b", JUNK + bots["negamax"])]
    assert found(*works)[0][2] > 0.7
    assert found(*works, handouts=[handout]) == []
    works.append(work("c", JUNK + bots["plain"] + bots["textbook"]))
    assert found(*works, handouts=[handout / "week 1/tools.py"]) == [("a", "c", 1)]


@pytest.mark.parametrize("teams", [3, 20])
def test_a_copy_that_the_whole_class_shares_is_reported(work, bots, teams):
    pairs = found(*(work(f"team{number}", bots["negamax"]) for number in range(teams)))
    assert [pair[2] for pair in pairs] == [1] * (teams * (teams - 1) // 2)


def test_every_version_counts_and_a_pair_comes_once(work, bots):
    works = [
        work("b", bots["textbook"], "1"),
        work("a", bots["plain"], "1"),
        work("b", bots["plain"], "2"),
        work("a", bots["negamax"], "2"),
        work("b", bots["textbook"], "3"),
    ]
    (pair,) = similar_pairs(works, [])
    assert (pair.teams, pair.labels) == (("a", "b"), ("1", "2"))
    assert similar_pairs(works[::-1], []) == [pair]


def test_earlier_years_are_compared_with_this_one_alone(work, bots):
    old = [work(owner, bots["plain"], earlier=True) for owner in ("2023/x", "2024/y")]
    assert found(*old, work("z", bots["plain"])) == [("z", "2023/x", 1), ("z", "2024/y", 1)]


def test_the_most_alike_come_first_within_least_and_most(work, bots):
    whole, half = bots["plain"] + bots["negamax"], bots["plain"] + JUNK
    works = [work("a", half), work("b", whole), work("c", whole)]
    about_half = pytest.approx(0.5, abs=0.1)
    assert found(*works) == [("b", "c", 1), ("a", "b", about_half), ("a", "c", about_half)]
    assert found(*works, least=0.7) == [("b", "c", 1)]
    assert found(*works, most=1) == found(*works)[:2]


def test_a_passage_gives_each_sides_file_and_lines(work, bots):
    lines = bots["plain"].split("\n")
    search = "\n".join(lines[12:31])
    copy = "# \x1b[2J\n" + search.replace("value", "v").replace("me:", "me:  # \x1b[2J")
    (pair,) = similar_pairs([work("a", bots["plain"]), work("b", copy, name="src/ai.py")], [])
    # The search's first three lines and its last three are in the tutorial or a house bot too.
    ours = "\n".join(lines[15:28])
    theirs = "\n".join(copy.split("\n")[4:17]).replace("\x1b", "\\x1b")
    [(left, right)] = pair.passages
    assert astuple(left)[:4] == ("bot.py", 16, 28, ours)
    assert astuple(right)[:4] == ("src/ai.py", 5, 17, theirs)
    assert left.before.endswith(lines[14]) and left.after.startswith(lines[28])


def test_a_notebook_is_read_by_its_cells(work, bots):
    cells = [
        {"cell_type": "markdown", "source": JUNK},
        {"cell_type": "code", "source": ["%%time\n", "!pip install x\n", bots["plain"]]},
    ]
    notebook = work("b", json.dumps({"cells": cells}), name="bot.ipynb")
    (pair,) = similar_pairs([work("a", bots["plain"]), notebook], [])
    ours, theirs = pair.passages[0]
    assert (pair.similarity, theirs.file) == (1, "bot.ipynb, cell 2")
    assert (theirs.first_line, theirs.text) == (ours.first_line + 2, ours.text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "latin-1"])
def test_any_encoding_is_read(work, bots, disguise, encoding):
    saved = disguise(bots["plain"]).replace("\n", "\r\n").encode(encoding)
    assert found(work("a", bots["plain"]), work("b", saved)) == [("a", "b", 1)]


@pytest.mark.parametrize(
    ("suffix", "header", "around"),
    [
        (".c", "int {}(int xa, int xb)", "#include <stdio.h>\n{}"),
        (".h", "static int {}(int xa, int xb)", "{}"),
        (".cpp", "int {}(int xa, int xb) const", "namespace xbot {{ struct xB {{ {} }}; }}"),
        (".rs", "fn {}<'xl>(xa: &'xl i32, xb: i32) -> i32", "use std::io;\nimpl xB {{ {} }}"),
        (".go", "func {}(xa int, xb int) int", "package main\n{}"),
        (".java", "int {}(int xa, int xb)", "import java.util.*; class xB {{ {} }}"),
        (".js", "function {}(xa, xb)", "{}"),
        (".mjs", "export function {}(xa, xb)", "{}"),
    ],
)
def test_other_languages(work, suffix, header, around):
    functions = [
        f"{header.format(f'xf{at}')} {{\n while (xa {sign} 3 < xb) {{ xa = xg(xa {sign} xb, '}}'); "
        f'if (xt[xa] {sign} xb == 0) {{ return xa {sign} 1; }} }}\n xsay("}} //"); return xb; }}\n'
        for at, sign in enumerate("+-*/%")
    ]
    ours = around.format("".join(functions))
    theirs = around.format("/* it's { ours */ // }\n".join(reversed(functions)))
    theirs = theirs.replace("x", "why").replace("3", "0x1F").replace("; ", ";\n\t")
    works = [work(*each, name=f"bot{suffix}") for each in (("a", ours), ("b", theirs))]
    assert found(*works) == [("a", "b", 1)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "filler"),
    [("x.py", b"'\\"), ("x.py", b" "), ("x.js", b"/* "), ("x.rs", b"\xff\0)"), ("x.ipynb", b"[")],
)
def test_a_huge_or_broken_file_does_not_hide_the_rest(work, bots, name, filler):
    work("b", filler * 2**20, name=name)
    assert found(work("a", bots["plain"]), work("b", bots["plain"])) == [("a", "b", 1)]


def test_a_link_is_not_followed_out_of_an_entry(work, bots):
    ours, theirs = work("a", bots["plain"]), work("b", "")
    (theirs.path / "link.py").symlink_to(ours.path / "bot.py")
    assert found(ours, theirs) == []


def test_nothing_to_compare_and_a_missing_path(work, tmp_path):
    assert found() == found(work("a", "")) == []
    with pytest.raises(ArenaError, match="gone"):
        found(Work("a", "1", tmp_path / "gone"))
    with pytest.raises(ArenaError, match="gone"):
        found(handouts=[tmp_path / "gone"])


@pytest.mark.parametrize("suffix", ["c", "cpp", "rs", "go", "java", "js"])
def test_a_starter_in_another_language_is_no_copy(work, suffix):
    name = f"bot.{suffix}"
    source = starter_source(name, "playoff")
    assert found(work("a", source, name=name), work("b", source, name=name)) == []


@pytest.mark.slow
def test_thirty_copies_are_all_named_and_crowd_out_no_others(sh, bots):
    short = (
        FEW_LINES
        + "def spare(a, b):\n    return [a[n] * b - n for n in range(b) if a[n] > b] or [a, -b]\n"
    )
    for number in range(30):
        sh.write(f"in/t{number}.py", short)
    sh.write("in/author.py", bots["plain"] + bots["textbook"] + FIRST)
    sh.write("in/copier.py", bots["negamax"] + bots["plain"] + FIRST)
    sh.write("in/tiny.py", FIRST)
    sh("contest init --game playoff --baseline random")
    sh("submit in")
    done = sh("contest similar --format json")
    pairs = json.loads(done.stdout)
    assert [pair["similarity"] for pair in pairs[:-1]] == [1] * 200
    assert len({team for pair in pairs[:-1] for team in pair["teams"]}) == 30
    assert pairs[-1]["teams"] == ["author", "copier"]
    said = " ".join(done.stderr.split())
    assert "436 pairs are alike" in said and "that Arena reads: tiny." in said
    assert "a few lines" not in said


def test_a_short_match_comes_last_and_hides_no_long_one(work, bots):
    works = [work(owner, FEW_LINES) for owner in "abc"]
    works += [work("b", bots["plain"] + JUNK, "2"), work("c", bots["plain"] + bots["negamax"], "2")]
    said = []
    pairs = similar_pairs(works, [], warn=said.append)
    assert [(*pair.teams, *pair.labels) for pair in pairs] == [
        ("b", "c", "2", "2"),
        ("a", "b", "1", "1"),
        ("a", "c", "1", "1"),
    ]
    assert pairs[0].similarity < pairs[1].similarity == 1
    assert len(said) == 1 and "ends with 2 pairs" in said[0]


def test_what_was_not_compared_in_full_is_named(work, bots):
    works = [
        work("grew", FIRST, "1"),
        work("grew", bots["plain"], "2"),
        work("perl", bots["plain"], name="bot.pl"),
        work("starter", TUTORIAL["third"]),
        work("vast", bots["negamax"] + "#" * 2**20),
    ]
    said = []
    similar_pairs(works, [], warn=said.append)
    assert [line.split(": ")[1] for line in said] == ["perl, starter.", "vast."]


@pytest.mark.parametrize(
    ("folder", "marks", "is_read"),
    [
        ("CMakeFiles/3.25", [], False),
        ("cmake-build-debug/_deps", ["cmake-build-debug/CMakeCache.txt"], False),
        ("target/debug", ["Cargo.toml"], False),
        ("app/build/reports", ["app/build.gradle"], False),
        ("build", [], True),
        ("src", ["src/CMakeCache.txt", "src/CMakeLists.txt"], True),
    ],
)
def test_what_a_build_tool_wrote_is_left_out(work, bots, folder, marks, is_read):
    works = [work(owner, bots["plain"], name=f"{folder}/made.py") for owner in "ab"]
    for mark in marks:
        work("a", "", name=mark)
    assert bool(found(*works)) == is_read
