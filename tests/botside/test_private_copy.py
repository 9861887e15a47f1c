"""A bot may write to its own files, and nobody else ever sees that it did."""

import contextlib
import sqlite3
import textwrap

import pytest
from support import FIRST, faults_of, needs_full_sandbox, snapshot

from arena.botside.private_copy import COPIED_AT_ONCE

LARGE = COPIED_AT_ONCE + 1
WRITER = f"""
    import os, pathlib, sqlite3, numpy
    here = pathlib.Path(__file__).resolve().parent

    for name, size in [("notes.txt", 3), ("data/notes.txt", 3), ("data/added.bin", {LARGE})]:
        with open(name, "a") as file:
            file.write("+")
        assert (here / name).stat().st_size == size + 1
    (here / "emptied.bin").resolve().write_text("x")
    assert open("emptied.bin").read() == "x"
    os.rename("moved.bin", "elsewhere.bin")
    mapped = numpy.memmap("elsewhere.bin", mode="r+")
    assert mapped[0] == 0
    mapped[0] = 1
    mapped.flush()
    open(__file__ + ".log", "x").close()
    os.remove("data/notes.txt")

    for name in ["small.db", "wal.db", f"file:{{here}}/large.db?mode=rw"]:
        with sqlite3.connect(name, uri=True) as book:
            book.execute("insert into moves values (1)")
            assert book.execute("select count(*) from moves").fetchone() == (2,)

    assert len(open("model.bin", "rb").read()) == {LARGE}
    print("linked" if os.path.islink("model.bin") else "copied")
"""


def write_database(path, size, journal="delete"):
    with contextlib.closing(sqlite3.connect(path)) as book, book:
        book.execute(f"pragma journal_mode = {journal}")
        book.execute("create table moves as select zeroblob(?)", [size])


def contents(folder):
    return {path.relative_to(folder): data for path, data in snapshot(folder).items()}


@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_each_process_writes_to_a_copy_of_its_own(sh, sandbox):
    entry = sh.write("writer/bot.py", textwrap.dedent(WRITER) + FIRST).parent
    for name in ("notes.txt", "data/notes.txt"):
        sh.write(entry / name, "old")
    for name in ("data/added.bin", "emptied.bin", "moved.bin", "model.bin"):
        sh.write(entry / name, bytes(LARGE))
    write_database(entry / "small.db", 1)
    write_database(entry / "large.db", LARGE)
    write_database(entry / "wal.db", LARGE, "wal")
    lone = "import os\nopen(__file__ + '.log', 'x')\nassert os.listdir() == []\n"
    sh.write("lone.py", lone + FIRST)
    sh(f"run writer lone.py --rounds 2 --workers 1 --fresh --sandbox {sandbox} --out run")
    assert [match["faults"] for match in sh.matches("run")] == [[], []]
    assert contents(sh.folder / "run/entries/writer") == contents(entry)
    assert len(contents(sh.folder / "run/entries/lone")) == 1
    is_guarded = sh.report("run")["sandbox"] == "full"
    assert ("linked" if is_guarded else "copied") in (sh.folder / "run/logs/writer.log").read_text()


def test_neither_debugging_nor_unconfined_c_code_changes_the_runs_copy(sh):
    source = """
        import ctypes, sqlite3
        assert ctypes.CDLL(None).truncate(b"table.bin", ctypes.c_long(1)) == 0
        open(__file__ + ".log", "x").close()
        open("notes.txt", "w").close()
        with sqlite3.connect("large.db") as book:
            book.execute("delete from moves")
    """
    entry = sh.write("writer/bot.py", textwrap.dedent(source) + FIRST).parent
    sh.write(entry / "notes.txt", "old")
    write_database(entry / "large.db", LARGE)
    sh.write(entry / "table.bin", bytes(LARGE))
    sh("run writer random --rounds 1 --workers 1 --sandbox off --out run")
    assert "are the same" in sh("replay run --match 1 --debug writer").stdout
    assert contents(sh.folder / "run/entries/writer") == contents(entry)


@pytest.mark.slow
@needs_full_sandbox
def test_only_what_a_bot_writes_counts_as_scratch_space(sh):
    busy = """
import time
print("loaded")

def play(state):
    until = time.process_time() + 0.03  # only a bot that has run is audited
    while time.process_time() < until:
        pass
    return state.legal_moves[0]
"""
    reads = "import sqlite3\nsqlite3.connect('book.db').execute('select count(*) from moves')\n"
    sh.write("reader/bot.py", reads + "open('new', 'wb').write(bytes(30 * 2**20))" + busy)
    sh.write("reader/small.bin", bytes(3 * 2**20))
    write_database(sh.folder / "reader/book.db", 40 * 2**20)
    sh.write("hog/bot.py", "open('big', 'a')\nopen('new', 'wb').write(bytes(30 * 2**20))" + busy)
    sh.write("hog/big", bytes(40 * 2**20))
    sh("run reader random --rounds 6 --workers 1 --seed 1 --out read")
    # For its trial, and for all the matches.
    assert (sh.folder / "read/logs/reader.log").read_text().count("loaded") == 2
    sh("run hog random --rounds 1 --out written")
    [fault] = faults_of(sh.matches("written"), "hog")
    assert "filled its scratch folder" in fault["detail"]


def test_a_faults_detail_names_no_folder_of_the_copy(sh):
    source = """
        import os
        def play(state):
            raise KeyError(__file__, os.path.dirname(__file__), os.getcwd(), os.path.abspath("a/b"))
    """
    sh.write("bots/lone.py", source)
    sh.write("bots/folder/bot.py", source)
    sh("run bots --rounds 1 --workers 1")
    assert {fault["detail"] for fault in sh.matches()[0]["faults"]} == {
        f"KeyError: ({name!r}, '.', '.', 'a/b') ({name}, line 4)" for name in ("lone.py", "bot.py")
    }
