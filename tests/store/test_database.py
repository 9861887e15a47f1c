import contextlib
import json
import shutil
import sqlite3

import pytest
from support import DATA, snapshot

import arena

FORMAT_1 = DATA / "format-1"


@pytest.fixture
def run(sh):
    return shutil.copytree(FORMAT_1 / "run", sh.folder / "moved run?")


def execute(run, statement):
    with contextlib.closing(sqlite3.connect(run / "run.sqlite")) as database, database:
        database.execute(statement)


def test_a_run_of_format_1_opens_whole_and_untouched(sh, run):
    before = snapshot(run)
    assert sh("export", run).stdout == (FORMAT_1 / "export.jsonl").read_text()
    for game, expected in json.loads((FORMAT_1 / "rankings.json").read_text()).items():
        rows = arena.open_run(run).ranking(game)
        assert [{key: row[key] for key in expected[0]} for row in rows] == expected
    assert "wins" in sh("replay --match 1", run).stdout
    assert "flaky" in sh("report --format html", run).stdout
    assert snapshot(run) == before


def tear(run):
    file = run / "run.sqlite"
    file.write_bytes(file.read_bytes()[:10_000])


def scribble(run):
    data = bytearray((run / "run.sqlite").read_bytes())
    data[-4096:-2000] = b"\xff" * 2096
    (run / "run.sqlite").write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda run: (run / "run.sqlite").write_text("hello"), "not a database"),
        (lambda run: (run / "run.sqlite").write_text(""), "not a database"),
        (tear, "damaged"),
        (scribble, "damaged"),
        (lambda run: execute(run, "PRAGMA application_id = 0"), "another program's"),
        (lambda run: execute(run, "PRAGMA user_version = 2"), "newer Arena"),
        (lambda run: execute(run, "DELETE FROM facts"), "damaged"),
        (lambda run: execute(run, "DROP TABLE matches"), "damaged"),
        (lambda run: execute(run, "UPDATE matches SET player0 = 99 WHERE match = 1"), "damaged"),
    ],
    ids=[
        "text",
        "empty",
        "torn",
        "scribbled",
        "foreign",
        "newer",
        "no facts",
        "no table",
        "bad row",
    ],
)
def test_a_bad_database_is_refused_and_left_alone(sh, run, spoil, message):
    spoil(run)
    before = snapshot(run)
    for command in ("report", "resume", "export"):
        assert message in sh.refusal(command, run, status=1)
    assert snapshot(run) == before


def test_a_runs_folder_stands_alone_and_is_small(sh):
    sh("run a=random b=random --rounds 3000 --out run")
    assert {path.name for path in (sh.folder / "run").iterdir()} == {
        "run.sqlite",
        "report.html",
        "arena.log",
    }
    assert (sh.folder / "run/run.sqlite").stat().st_size < 200 * 3000


def test_no_run_is_overwritten(sh, run):
    before = snapshot(run)
    assert "already holds a run" in sh.refusal("run random greedy --out", run, status=1)
    assert snapshot(run) == before
    notes = sh.write("mine/report.html", "my own")
    assert "report.html" in sh.refusal("run random greedy --out mine", status=1)
    assert notes.read_text() == "my own"
    assert "Cannot write" in sh.refusal("run random greedy --out mine/report.html/run", status=1)
