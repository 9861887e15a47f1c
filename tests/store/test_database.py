import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys

import pytest
from support import DATA, snapshot

import arena
from arena.referee.record import Hand
from arena.report.analysis.summary import summarise
from arena.store.database import Database, Writer
from arena.store.settings import Lineup

FORMAT_1, FORMAT_2 = DATA / "format-1", DATA / "format-2"


@pytest.fixture
def run(sh):
    return shutil.copytree(FORMAT_1 / "run", sh.folder / "moved run?")


def test_a_run_of_format_1_opens_whole_and_untouched(sh, run):
    before = snapshot(run)
    assert sh("export", run).stdout == (FORMAT_1 / "export.jsonl").read_text()
    with Database(run) as database:  # judging mistakes would take seconds
        games = summarise(database, with_mistakes=False).games
    rankings = {game.name: game.ranking for game in games}
    for game, expected in json.loads((FORMAT_1 / "rankings.json").read_text()).items():
        rows = [{key: getattr(row, key) for key in expected[0]} for row in rankings[game]]
        assert rows == expected
    assert "wins" in sh("replay --match 1", run).stdout
    assert snapshot(run) == before
    assert "dice" in sh("report --format html", DATA / "release-1/runs/gauntlet/cut").stdout


def test_a_change_to_a_run_of_format_1_is_seen_by_a_script_that_has_read_it(run):
    matches = arena.open_run(run).matches()
    before = len(matches)
    with contextlib.closing(sqlite3.connect(run / "run.sqlite")) as database, database:
        database.execute("DELETE FROM matches WHERE match = ?", [matches[-1].match])
    assert len(matches) == before - 1


def test_a_runs_folder_stands_alone_is_small_and_may_be_named_like_a_uri(sh):
    folder = sh.folder / "file:x?mode=memory"
    sh("run a=random b=random --rounds 1000 --workers 1 --out", folder.name)
    assert {path.name for path in snapshot(folder)} == {"run.sqlite", "report.html", "arena.log"}
    assert (folder / "run.sqlite").stat().st_size < 16_000 + 125 * len(sh.matches(folder.name))


def test_no_run_is_overwritten(sh, run):
    before = snapshot(run)
    assert "already holds a run" in sh.refusal("run random greedy --out", run, status=1)
    assert snapshot(run) == before
    notes = sh.write("mine/report.html", "my own")
    assert "report.html" in sh.refusal("run random greedy --out mine", status=1)
    assert notes.read_text() == "my own"
    assert "Cannot write" in sh.refusal("run random greedy --out mine/report.html/run", status=1)


def test_a_field_can_grow_and_fractional_scores_are_kept_exactly(sh):
    folder = shutil.copytree(FORMAT_2 / "run", sh.folder / "run")
    before = sh.matches("run")
    with Writer(folder) as run:
        entries = [*run.entries, run.entries[1]._replace(name="newcomer", slug="newcomer")]
        run.set_lineup(Lineup([list(range(6))], [], {}), 11, entries)
        hands = [Hand("", (1 / 3, 0))] * 2
        run.add([run.record(10)._replace(match=11, players=(5, 1), hands=hands)])
    *kept, added = sh.matches("run")
    assert kept == before
    assert (added.players, added.hands[0].scores) == (["newcomer", "dice"], [1 / 3, 0])
    assert sh.ranking("run")["newcomer"]["rated"] == 1


@pytest.mark.parametrize(
    ("stored", "export"),
    [
        (FORMAT_2 / "run", FORMAT_2 / "export.jsonl"),
        (DATA / "release-1/runs/gauntlet/cut", DATA / "release-1/runs/gauntlet/whole.jsonl"),
    ],
    ids=["format 2", "format 1"],
)
def test_an_open_reader_keeps_its_view_and_blocks_no_resume(sh, stored, export):
    folder = shutil.copytree(stored, sh.folder / "run")
    with Database(folder) as reader:
        before = list(reader.records())
        sh("resume run --workers 1")
        assert list(reader.records()) == before
        reader.check()
    assert sh("export run").stdout == export.read_text()


def test_a_reader_undoes_what_a_killed_writer_left_half_done(sh):
    shutil.copytree(DATA / "release-2/runs/adaptive/whole", sh.folder / "run")
    before = sh.matches("run")
    program = (
        "import os, sqlite3; c = sqlite3.connect('run/run.sqlite');"
        "c.execute('PRAGMA cache_size=1');"
        "c.execute('UPDATE matches SET record = zeroblob(9999)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=sh.folder, check=True)
    assert (sh.folder / "run/run.sqlite-journal").stat().st_size
    assert sh.matches("run") == before


def test_a_writer_notices_another_that_no_lock_kept_out(sh):
    folder = shutil.copytree(FORMAT_2 / "run", sh.folder / "run")
    with Writer(folder) as one, Writer(folder) as other:
        one.add([one.record(1)._replace(match=11)])
        with pytest.raises(arena.ArenaError, match="Another program is writing"):
            other.add([other.record(1)._replace(match=12)])
    assert len(sh.matches("run")) == 11


def test_reading_a_run_in_the_process_that_plays_it_loses_nothing(sh):
    script = sh.write(
        "script.py",
        """
        import os, sqlite3, subprocess, sys, threading, time, arena
        options = dict(rounds=10**6, workers=1, out="run")
        threading.Thread(target=arena.run, args=[["greedy", "random"]], kwargs=options).start()
        while not os.path.exists("run/run.sqlite") or not arena.open_run("run").matches():
            time.sleep(0.05)
        # On closing, a program that finds no lock takes the log for a stale one, and deletes it.
        peek = "import sqlite3; c = sqlite3.connect('run/run.sqlite'); "
        subprocess.run([sys.executable, "-c", peek + "c.execute('pragma user_version'); c.close()"])
        os._exit(0 if os.path.exists("run/run.sqlite-wal") else 1)
        """,
    )
    assert subprocess.run([sys.executable, script], cwd=sh.folder).returncode == 0
