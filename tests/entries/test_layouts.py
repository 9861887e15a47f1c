"""However an entry is laid out, every command finds the same bot, and its files stay in place."""

import pytest
from contests import Server, start_contest
from support import FIRST, LAST, notebook_of, tar_of, zip_of

from arena.entries.discovery import Finder
from arena.errors import ArenaError

FAILS = "def play(state):\n    raise RuntimeError('the leftover played')\n"
C, RUN, GIT = "int main(void) {}", 'run = ["./absent"]', {".git/HEAD": ""}
# An entry's files, of which the first is its main one, and those that are named as not playing.
ONE = {
    "recipe": ({"bot.toml": RUN, "bot.py": FIRST, "old/a.py": FIRST}, "bot.py or old/a.py"),
    "example": ({"bot.py": FIRST, "kit/bot.toml": RUN}, "kit/bot.toml"),
    "older": ({"bot.py": FIRST, "mybot.py": FIRST, "a/v3.py": FIRST}, "a/v3.py or mybot.py"),
    "handed over": ({"bot.py": "from a import (\n    play,\n)", "a.py": FIRST}, ""),
    "idle bot.py": ({"main.py": "import bot\n" + FIRST, "bot.py": "class Board: pass"}, ""),
    "slip": ({"bot.py": FIRST.replace("play", "Play"), "kit/a.py": FIRST}, "kit/a.py"),
    "wrapped": ({"main.py": "import core\n" + LAST, "core.py": FIRST}, "core.py"),
    "trained": ({"agent.py": FIRST, "train.py": "import agent", "test_it.py": FIRST}, ""),
    "data": ({"agent.py": FIRST, "book.dat": ""}, ""),
    "packed data": ({"agent.py": "open('book.zip')\n" + FIRST, "book.zip": zip_of({})}, ""),
    "exported": ({"a.py": FIRST, "a.ipynb": notebook_of(FIRST)}, ""),
    "src": ({"src/bot.py": FIRST, "old.py": FIRST}, "old.py"),
    "repository": ({"owl/bot.py": FIRST, "old.py": FIRST} | GIT, "old.py"),
    "python first": ({"bot.py": FIRST, "main.c": C}, "main.c"),
    "two programs": ({"main.c": C, "perft.c": C, "book.gz": ""}, "perft.c"),
    "project": ({"app/owl.c": C, "CMakeLists.txt": "", "build/made.c": C}, ""),
    "script": ({"Owl.js": "require('./wire')", "wire.js": "process.stdin"}, ""),
}
# A folder of entries, and their names.
SEVERAL = [
    ({"ann.py": FIRST, "README.md": ""}, ["ann"]),
    ({"ann.py": FIRST, "bob.rar": ""}, ["ann"]),
    ({"ann.py": FIRST, "bob/bot.py": FIRST, "cy.c": C}, ["ann", "bob", "cy"]),
    ({"ann.py": FIRST, "bob.py": FIRST, "cy.py": FIRST} | GIT, ["ann", "bob", "cy"]),
    ({"ann.c": C, "bob.c": C, "main.c": C}, ["ann", "bob", "main"]),
]
READS_DATA = "import pathlib\n(pathlib.Path(__file__).parent.parent / 'data/book').read_text()\n"
PLAYED = {
    "settings": {"bot.py": FIRST, "bot.toml": "depth = 3\n[search]\nrun = 2\n", "v1.py": FAILS},
    "package": {
        "player/main.py": "from . import search\n" + FIRST,
        "player/__init__.py": "",
        "player/search.py": "",
        "player/.libs/libfast.so": "",
    },
    "repository": {
        "src/bot.py": READS_DATA + FIRST,
        "env/pyvenv.cfg": "",
        "env/lib/bot.py": FAILS,
        "src/__pycache__/bot.pyc": "",
        "data/book": "",
        "tests/test_bot.py": FAILS,
    }
    | GIT,
    "notebook": {"Untitled3.ipynb": notebook_of("%pip install numpy", FIRST)},
}


def write_all(sh, folder, files):
    for name, text in files.items():
        sh.write(f"{folder}/{name}", text)
    return sh.folder / folder


@pytest.fixture
def finder(sh):
    with Finder(sh.folder / "bots", print) as finder:
        yield finder


@pytest.mark.parametrize("name", ONE)
def test_one_entry_has_one_main_file_however_it_is_given(sh, finder, name):
    files, rivals = ONE[name]
    main, folder = next(iter(files)), write_all(sh, "inbox/mine", files)
    archive = sh.write("mine.zip", zip_of(files))
    found = [finder.one(folder), finder.one(archive), *finder.many([folder, archive])]
    note = rivals and f"The bot is {main}, and not {rivals}."
    assert [(bot.name, bot.main_in_home, bot.note) for bot in found] == [("mine", main, note)] * 4


@pytest.mark.parametrize(("files", "names"), SEVERAL)
def test_bots_side_by_side_are_entries(sh, finder, files, names):
    assert [bot.name for bot in finder.many([write_all(sh, "inbox", files)])] == names


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": FIRST, "b.py": "from smart import choose as play"},
        {"a/bot.py": FIRST, "b/bot.py": FIRST},
        {"a.c": C, "b.c": C + " // ready"},
        {"a/bot.toml": RUN, "b/bot.toml": RUN},
    ],
)
def test_an_entry_with_two_likely_files_is_refused(sh, finder, files):
    with pytest.raises(ArenaError, match="both {} and {} .*--main".format(*files)):
        finder.one(write_all(sh, "mine", files))


def test_an_archive_of_one_bot_is_named_after_the_archive(sh, finder):
    ann = sh.write("ann.zip", zip_of({"mybot.py": FIRST, "README.md": ""}))
    bob = sh.write("bob.tar.gz", tar_of({"work/mybot.py": LAST}))
    assert [bot.name for bot in finder.many([ann, bob])] == ["ann", "bob"]


def test_a_loose_bot_py_among_entries_is_pointed_out(sh, finder, capsys):
    folder = write_all(sh, "inbox", dict.fromkeys(["ann.py", "bob.py", "bot.py"], FIRST))
    assert [bot.name for bot in finder.many([folder])] == ["inbox"]
    assert "rename bot.py" in capsys.readouterr().out


def files_of(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_each_layout_is_stored_as_it_came_and_plays_as_a_folder_or_an_archive(sh):
    expected = {}
    for name, files in PLAYED.items():
        write_all(sh, f"inbox/{name}", files)
        sh.write(f"inbox/{name}-zipped.zip", zip_of({f"work/{n}": t for n, t in files.items()}))
        litter = (".git", "env/", "src/__pycache__")
        # An entry's only folder is the entry itself.
        kept = {file.removeprefix("player/") for file in files if not file.startswith(litter)}
        expected |= dict.fromkeys([name, f"{name}-zipped"], kept)
    rows = {row["bot"]: row["detail"] for row in sh.submit("inbox")}
    assert "Main file: bot.py (Python). The bot is bot.py, and not v1.py." in rows["settings"]
    assert "Its bot.toml has no run line" in rows["settings"]
    assert {name: files_of(sh.folder / "bots" / name) for name in rows} == expected
    assert "and not v1.py" in sh("run bots --gauntlet random --rounds 1 --workers 1").stderr
    forfeits = {bot: row["forfeits"] for bot, row in sh.ranking().items()}
    assert forfeits == dict.fromkeys([*expected, "random"], 0)


@pytest.mark.slow
def test_an_upload_agrees_too(sh):
    names = "settings", "repository"
    start_contest(sh, "id,name,team\n" + "".join(f"{each},{each},{each}\n" for each in names))
    server = Server(sh)
    for name in names:
        version = server.upload(name, zip_of(PLAYED[name]), "work.zip")
        main = next(iter(PLAYED[name]))
        assert version["status"] == "accepted" and f"Main file: {main} (" in version["check"]


def test_a_check_of_several_bots_says_what_one_author_would_get(sh):
    write_all(sh, "mine", {"v1.py": FIRST, "old/bot.py": LAST})
    told = sh("check mine --game playoff").stderr
    assert "mine holds 2 bots" in told and "main file is old/bot.py" in told


def test_the_main_file_that_was_chosen_is_remembered(sh, finder):
    write_all(sh, "inbox/entry", {"bot.py": FAILS, "new.py": FIRST})
    done = sh("submit inbox/entry --game playoff --main new.py --main typo.py")
    assert "The bot is new.py, and not bot.py." in done.stdout
    assert done.stderr.count("changes nothing") == 1 and "--main typo.py" in done.stderr
    assert finder.one("entry").main_in_home == "new.py"


def test_a_damaged_record_of_the_entries_is_named_and_left_alone(sh):
    record = sh.write("bots/.submitted.json", '{"entries": {"a": {"main": 3}}}')
    sh.write("mine.py", FIRST)
    assert ".submitted.json cannot be read" in sh.refusal("submit mine.py", status=1)
    assert files_of(sh.folder / "bots") == {record.name}


def test_a_plain_folder_has_a_row_for_everyone_and_names_that_differ_by_case_stay_apart(sh):
    for name in ("Same.py", "same.py", "notes.py", "README.md", "essay.docx", "Bot.hs"):
        sh.write(f"week1/{name}", FIRST if name.endswith(".py") else "")
    sh.write("week1/notes.ipynb", notebook_of(FIRST))
    assert {row["source"][6:]: row["bot"] for row in sh.submit("week1", status=1)} == {
        "Same.py": "Same",
        "same.py": "same-2",
        "notes.py": "notes",
    } | dict.fromkeys(["essay.docx", "Bot.hs", "notes.ipynb"])
    sh.submit(sh.write("week2/same.py", LAST), "--replace")
    stored = {path.name: path.read_text() for path in (sh.folder / "bots").glob("*.py")}
    assert stored == {"Same.py": FIRST, "same-2.py": LAST, "notes.py": FIRST}
