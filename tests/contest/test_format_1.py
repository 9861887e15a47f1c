"""A stored contest of format 1 opens whole. `expected.json` is what its commands printed then."""

import contextlib
import json
import shutil
import sqlite3

import pytest
from contests import STRONG, as_json, hand_in, marked, standings
from support import DATA, Shell, snapshot

STORED = DATA / "contest-1"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture
def sh(sh):
    shutil.copytree(STORED / "contest", sh.folder, dirs_exist_ok=True)
    return sh


def check_it_says_what_it_said(sh, commands=tuple(EXPECTED)):
    for command in commands:
        found, expected = as_json(sh, command), EXPECTED[command]
        rows = zip(
            *(each["ranking"] if command == "standings" else each for each in (found, expected)),
            strict=True,
        )
        assert all(row.items() >= old.items() for row, old in rows), command


def test_a_read_only_folder_is_read_whole_and_takes_no_change(sh):
    before = snapshot(sh.folder)
    # A folder's permissions do not bind root, who may be running the tests.
    sh.inject("contest", "import os; os.access = lambda path, mode, **_: mode != os.W_OK")
    check_it_says_what_it_said(sh, ["grades"])
    assert "read-only" in sh.refusal("contest withdraw Owls", status=1)
    assert snapshot(sh.folder).items() >= before.items()


def test_a_backup_changes_nothing_and_opens_whole(sh, tmp_path_factory):
    before = snapshot(sh.folder)
    restored = Shell(tmp_path_factory.mktemp("restored"))
    sh("contest backup", restored.folder / "backup.zip")
    assert snapshot(sh.folder) == before
    shutil.unpack_archive(restored.folder / "backup.zip", restored.folder)
    check_it_says_what_it_said(restored)
    assert hand_in(restored, "Owls", marked("later"))["version"] == 3
    restored("contest play")
    assert standings(restored)["Foxes"]["matches"] >= 8
    assert (restored.folder / "site/final.html").exists()


def test_it_goes_on_reading_its_files_as_it_did(sh):
    roster, settings = sh.folder / "roster.csv", sh.folder / "arena.toml"
    text = roster.read_text().replace("team", "Group").replace("Student", "Stüdent")
    roster.unlink()
    assert "roster.csv" in sh.refusal("contest versions", status=1)
    roster.write_bytes(text.encode("cp1252"))
    settings.write_bytes(f'{settings.read_text()}about = "Été"\n'.encode("cp1252"))
    expected = EXPECTED["versions"]
    assert [row["team"] for row in as_json(sh, "versions")] == [row["team"] for row in expected]
    assert "Stüdent" in sh("contest grades").stdout and "Été" in settings.read_text("utf-8")
    assert hand_in(sh, "Owls", STRONG)["outcome"] == "replaced"
    before = as_json(sh, "versions")
    roster.write_bytes(text.replace("Foxes", "Owls").encode())
    assert "Foxes" not in {row["team"] for row in as_json(sh, "versions")}
    roster.write_bytes(text.encode())
    assert as_json(sh, "versions") == before and "Stüdent" in sh("contest grades").stdout


def test_its_tables_come_to_be_those_of_a_new_contest(sh):
    def columns(folder):
        Shell(folder)("contest versions")
        with contextlib.closing(sqlite3.connect(folder / "contest.sqlite")) as database:
            select = (
                "SELECT m.name, c.name FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c"
            )
            return database.execute(f"{select} ORDER BY m.name, cid").fetchall()

    sh("contest init new --baseline random")
    assert columns(sh.folder) == columns(sh.folder / "new")


@pytest.mark.parametrize("upgraded_by_1_2", [False, True])
def test_nothing_of_format_1_outlasts_the_upgrade(sh, upgraded_by_1_2):
    roster = sh.folder / "roster.csv"
    text = roster.read_text().replace("Student", "Stüdent")
    if upgraded_by_1_2:
        sh("contest versions")
    with contextlib.closing(sqlite3.connect(sh.folder / "contest.sqlite")) as database, database:
        database.execute("DELETE FROM facts WHERE name IN ('upgraded', 'final that counts')")
        database.execute(
            "UPDATE facts SET json = json_set(json, '$.encoding', 'windows-1252') "
            "WHERE name = 'inherited settings'"
        )
    roster.write_bytes(text.encode("cp1252"))
    feedback = sh.write("old/Owls/feedback.txt", "Trial cup: feedback for Owls")
    assert "Final 1 is no longer public" in sh("contest log").stderr
    assert roster.read_text("utf-8-sig") == text
    roster.write_bytes(text.rpartition("s90")[0].encode())
    assert "Stüdent" in sh("contest grades").stdout
    sh("contest erase --yes", text.splitlines()[-1].partition(",")[0])
    assert not feedback.exists()
