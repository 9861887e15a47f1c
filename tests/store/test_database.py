import json
import shutil
import subprocess
import sys

import pytest
from support import DATA, snapshot

import arena
from arena.store.database import Database
from arena.store.settings import Lineup
from arena.store.writer import Writer

FORMAT_1 = DATA / "format-1"


@pytest.fixture
def run(sh):
    return shutil.copytree(FORMAT_1 / "run", sh.folder / "moved run?")


def test_a_run_of_format_1_opens_whole_and_untouched(sh, run):
    before = snapshot(run)
    assert sh("export", run).stdout == (FORMAT_1 / "export.jsonl").read_text()
    for game, expected in json.loads((FORMAT_1 / "rankings.json").read_text()).items():
        rows = arena.open_run(run).ranking(game)
        assert [{key: row[key] for key in expected[0]} for row in rows] == expected
    assert "wins" in sh("replay --match 1", run).stdout
    assert "flaky" in sh("report --format html", run).stdout
    assert snapshot(run) == before


def test_a_runs_folder_stands_alone_and_is_small(sh):
    sh("run a=random b=random --rounds 3000 --out run")
    assert {path.name for path in (sh.folder / "run").iterdir()} == {
        "run.sqlite",
        "report.html",
        "arena.log",
    }
    assert (sh.folder / "run/run.sqlite").stat().st_size < 125 * 3000


def test_no_run_is_overwritten(sh, run):
    before = snapshot(run)
    assert "already holds a run" in sh.refusal("run random greedy --out", run, status=1)
    assert snapshot(run) == before
    notes = sh.write("mine/report.html", "my own")
    assert "report.html" in sh.refusal("run random greedy --out mine", status=1)
    assert notes.read_text() == "my own"
    assert "Cannot write" in sh.refusal("run random greedy --out mine/report.html/run", status=1)


def test_a_field_can_grow(sh):
    sh("run a=random b=random --rounds 2 --seed 1 --out run")
    before = sh.matches("run")
    with Writer(sh.folder / "run") as run:
        entries = [*run.entries, run.entries[0]._replace(name="newcomer", slug="newcomer")]
        run.set_lineup(Lineup([[0, 1, 2]], [], {}), 3, entries)
        run.add([run.record(2)._replace(match=3, players=(2, 0))])
    assert sh.matches("run")[:2] == before
    assert sh.matches("run")[2]["players"] == ["newcomer", "a"]
    assert {bot: row["rated"] for bot, row in sh.ranking("run").items()} == {
        "a": 3,
        "b": 2,
        "newcomer": 1,
    }


def test_a_plugins_fractional_scores_are_kept_exactly(sh, plugin):
    game = plugin / "pebbles/game.py"
    game.write_text(game.read_text().replace("int(taken == self.left)", "(taken == self.left) / 3"))
    sh("run grabber random --game pebbles --rounds 2")
    hands = [hand["scores"] for match in sh.matches() for hand in match["hands"]]
    assert {repr(max(scores)) for scores in hands} == {repr(1 / 3)}


def test_a_folder_may_be_named_like_a_uri(sh):
    sh("run random greedy --rounds 2 --out file:x?mode=memory")
    assert len(sh.matches("file:x?mode=memory")) == 2


@pytest.mark.parametrize("stored", ["now", "by the release"])
def test_an_open_reader_keeps_its_view_and_blocks_no_resume(sh, stored):
    if stored == "now":
        sh("run random greedy minimax --rounds 9 --max-time 0.01 --out run")
    else:
        shutil.copytree(DATA / "release-1/runs/gauntlet/cut", sh.folder / "run")
    with Database(sh.folder / "run") as reader:
        records = reader.records()
        first = next(records)
        sh("resume run")
        assert [record.match for record in (first, *records)] == [1, 2, 3]
        reader.check()
    assert sh.report("run")["complete"]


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
