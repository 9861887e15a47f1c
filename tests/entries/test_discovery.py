import hashlib
import os
import subprocess
import sys
import zipfile

import pytest
from support import FIRST, RANDOM, zipped

from arena.entries.discovery import Finder

ACCENTED = "# café\nWORD = 'é'\nassert len(WORD) == 1\n" + FIRST
WITH_HELPER = """
    from pathlib import Path
    import utils

    assert open("data/n.txt").read() == utils.N
    assert (Path(__file__).parent / "data/n.txt").read_text() == utils.N

    def play(state):
        return state.legal_moves[0]
"""


def test_ordinary_files_just_work(sh):
    files = {
        "bom.py": ACCENTED.encode("utf-8-sig"),
        "crlf.py": ACCENTED.replace("\n", "\r\n").encode(),
        "latin.py": ACCENTED.encode("latin-1"),
        "declared.py": ("# coding: cp437\n" + ACCENTED + "assert WORD == '\\xe9'").encode("cp437"),
        "wide.py": ACCENTED.encode("utf-16"),
        "windows.py": ("assert '€…\\'“' == '\\u20ac\\u2026\\'\\u201c'\n" + FIRST).encode("cp1252"),
        "japanese.py": ("A, B = 'の表', 'ソ\\n'  # 可能\nassert B[-1] == chr(10)\n" + FIRST).encode(
            "shift_jis"
        ),
        "misdeclared.py": ("# coding: utf-8\n" + ACCENTED).encode("cp1252"),
        "unknown.py": "# coding: klingon\n" + FIRST,
        "native.py": "import ctypes\nctypes.CDLL(None).printf(b'no newline')\n" + FIRST,
        "LOUD.PY": FIRST,
        "My Bot (1).py": FIRST,
        "jose\u0301.py": FIRST,
        "random.py": RANDOM,
        "arena.py": "import arena\nassert arena.time_left() == float('inf')\n" + FIRST,
        "guarded.py": FIRST + "if __name__ == '__main__':\n    input()\n",
        "classy.py": "from __future__ import annotations\nimport dataclasses, pickle\n"
        "@dataclasses.dataclass\nclass A:\n    x: int\npickle.dumps(A(1))\n" + FIRST,
    }
    for name, text in files.items():
        sh.write(f"entries/{name}", text)
    for name in ("one", "two"):
        sh.write(f"entries/{name}/bot.py", WITH_HELPER)
        sh.write(f"entries/{name}/utils.py", f"N = {name!r}  # é".encode("latin-1"))
        sh.write(f"entries/{name}/data/n.txt", name)
    zipped(
        sh.folder / "entries/packed.zip",
        {
            "inner/Bot.py": "from . import utils\n" + FIRST,
            "inner/utils.py": "",
            "__MACOSX/inner/._bot.py": "x",
        },
    )
    sh("run entries --gauntlet crlf --rounds 1 --workers 1 --out run")
    names = {name[:-3] for name in files} - {"jose\u0301"} | {"josé", "one", "two", "packed"}
    assert {bot: row["forfeits"] for bot, row in sh.ranking("run").items()} == dict.fromkeys(
        names, 0
    )
    assert "no newline" in (sh.folder / "run/logs/native.log").read_text()


def test_hidden_and_undecodable_names_play_and_are_hashed(sh):
    files = [sh.write(name, FIRST) for name in (".hidden.py", os.fsdecode(b"\xe9" * 60 + b".py"))]
    sh("run --rounds 1 --workers 1", *files)
    digest = hashlib.sha256(FIRST.encode()).hexdigest()
    assert [bot["sha256"] for bot in sh.report()["bots"]] == [digest, digest]
    assert sh.matches()[0]["faults"] == []


def test_no_file_in_the_working_folder_is_imported(sh):
    for name in ("signal", "socket", "random", "arena", "types", "json"):
        trap = f"if __name__ == {name!r}:\n    open({str(sh.folder / 'sprung')!r}, 'w')\n"
        sh.write(f"{name}.py", trap + FIRST)
    sh("run signal.py socket.py arena.py --rounds 1 --workers 1")
    assert not (sh.folder / "sprung").exists()


@pytest.mark.slow
def test_a_prompts_working_folder_is_not_passed_on_to_the_referees(sh):
    """With -c, as at a prompt, Python puts the working folder on the caller's own path."""
    script = """if True:
        import pathlib, signal, arena
        pathlib.Path("signal.py").write_text("open('sprung', 'w')")
        arena.run(["random", "greedy"], rounds=1, workers=1)
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=sh.folder, capture_output=True)
    assert not (sh.folder / "sprung").exists()
    assert done.returncode == 0, done.stderr


def test_strays_are_skipped_and_attempts_are_mentioned(sh):
    for name in (
        "README.md",
        ".DS_Store",
        "._x.py",
        "notes.txt",
        "photos/cat.jpg",
        "__pycache__/a.pyc",
    ):
        sh.write(f"bots/{name}", "hello")
    attempts = ["ann.py.txt", "bob.ipynb", "cy.rar", "_dee.py", "eve.txt", "flo/main.txt"]
    for name in attempts:
        sh.write(f"bots/{name}", FIRST)
    sh.write("bots/good.py", FIRST)
    done = sh("bots")
    assert "bots/good.py" in done.stdout
    skipped = [line.split()[1].rstrip(":") for line in done.stderr.splitlines()]
    assert sorted(skipped) == sorted(f"bots/{name.split('/')[0]}" for name in attempts)


def test_two_bots_with_one_name_both_play(sh):
    for name in ("bots/greedy.py", "a/x.py", "b/x.py", "b/x/bot.py"):
        sh.write(name, FIRST)
    field = "greedy bots/greedy.py a/x.py b/x.py b/x mine=a/x.py random random"
    sh(f"run {field} --gauntlet mine --rounds 1 --workers 1")
    expected = {"greedy", "bots/greedy", "a/x", "b/x.py", "b/x", "mine", "random", "random-2"}
    assert set(sh.ranking()) == expected


def test_with_no_bot_named_everyone_at_hand_is_in_the_field(sh):
    sh.write("bots/mine.py", FIRST)
    with Finder(sh.folder / "bots", print) as finder:
        field = {bot.name for bot in finder.everything()}
    assert field == {"random", "greedy", "minimax", "mcts", "perfect", "mine"}


def test_a_zip_of_entries_is_a_folder_of_bots(sh):
    inner = zipped(sh.folder / "cy.zip", {"bot.py": FIRST}).read_bytes()
    zipped(
        sh.folder / "class.zip",
        {"all/ann.py": FIRST, "all\\bob\\bot.py": FIRST, "all/cy.zip": inner},
    )
    with Finder(sh.folder / "bots", print) as finder:
        assert [bot.name for bot in finder.many([sh.folder / "class.zip"])] == ["ann", "bob", "cy"]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"bot.py": FIRST, "../escape.py": ""}, "leads out"),
        ({"bot.py": FIRST, "/absolute.py": ""}, "leads out"),
        ({"bot.py": FIRST, "big": bytes(65 * 2**20)}, "64 MB"),
        ({"bot.py": FIRST} | {f"f{n}": "" for n in range(1000)}, "1,000 files"),
        ({"bot.py": FIRST, "d/" * 30 + "f": ""}, "nest"),
        ({"notes.txt": "hi"}, "no bot.py"),
    ],
    ids=range(6),
)
def test_an_unsafe_zip_is_refused(sh, members, cause):
    zipped(sh.folder / "entry.zip", members)
    assert cause in sh.refusal("run entry.zip random", status=1)
    assert [path.name for path in sh.folder.iterdir()] == ["entry.zip"]


def test_links_out_of_an_entry_and_bad_zips_are_refused(sh):
    secret = sh.write("secret.py", FIRST)
    sh.write("entry/bot.py", FIRST)
    (sh.folder / "entry/data").symlink_to(secret)
    assert "leads out" in sh.refusal("run entry random", status=1)
    link = zipfile.ZipInfo("data")
    link.external_attr = 0o120777 << 16
    zipped(sh.folder / "linked.zip", {"bot.py": FIRST, link: str(secret)})
    assert "is a link" in sh.refusal("run linked.zip random", status=1)
    sh.write("torn.zip", "PK not really")
    assert "not a readable zip" in sh.refusal("run torn.zip random", status=1)
    sh.write("bots/fine.py", FIRST)
    (sh.folder / "bots/thief.py").symlink_to(secret)
    assert "Skipped bots/thief.py" in sh("bots").stderr


def test_a_run_plays_its_own_copy(sh):
    original = sh.write("mine.py", FIRST)
    sh("run mine.py random --rounds 30 --workers 1 --max-time 0.01 --out run")
    original.write_text("raise SystemExit")
    assert len(sh.matches("run")) < 30
    sh("resume run --workers 1")
    assert (sh.folder / "run/entries/mine/mine.py").read_text() == FIRST
    assert sh.report("run")["bots"][0]["sha256"] == hashlib.sha256(FIRST.encode()).hexdigest()
    assert sh.ranking("run")["mine"]["forfeits"] == 0


@pytest.mark.slow
def test_the_locale_changes_no_name_and_no_match(sh):
    sh.write("bots/zoë.py", RANDOM)
    sh.write("bots/andré/bot.py", 'open("données.txt")\nprint("é")\n' + RANDOM)
    sh.write("bots/andré/données.txt", "")
    zipped(sh.folder / "bots/chloé.zip", {"bot.py": 'open("é")\n' + RANDOM, "é": ""})
    field = "run bots --rounds 4 --seed 1 --workers 1 --gauntlet zoë"
    sh(f"{field} --out utf8")
    sh(f"{field} --out cut --max-time 0.01")
    sh.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    sh(f"{field} --out ascii-é")
    sh("resume cut --workers 1")
    assert sh("export ascii-é").stdout == sh("export cut").stdout == sh("export utf8").stdout
    assert [match["faults"] for match in sh.matches("utf8")] == [[]] * 8
    assert (sh.folder / "ascii-é/logs/andré.log").exists()
    assert "Reused 8 of 8" in sh(f"{field} --reuse utf8").stderr
    assert "are the same" in sh("replay utf8 --match 1 --debug zoë").stdout
    sh("submit noël=bots/zoë.py --game playoff")
    assert (sh.folder / "bots/noël.py").exists()


def test_a_folder_and_its_zip_may_nest_equally_deep(sh):
    files = {"bot.py": FIRST, "a/" * 20 + "data": ""}
    for name, text in files.items():
        sh.write(f"bots/deep/{name}", text)
    zipped(sh.folder / "bots/packed.zip", files)
    assert sh("bots").stdout.count("bots/") == 2
