"""What is damaged, lost or half saved is refused with its cause, and nothing is changed."""

import contextlib
import sqlite3
import zipfile

import pytest
from contests import as_json, grades, marked
from support import RANDOM, snapshot

pytestmark = pytest.mark.xdist_group("entered")


def set_pragma(path, change):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA {change}")


def zero_a_page(path):
    connection = sqlite3.connect(path)
    [[page]] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'faults'")
    connection.close()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(b""), "is not a contest's database"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096]), "is damaged"),
        (lambda path: set_pragma(path, "user_version = 99"), "from a newer Arena"),
        (lambda path: set_pragma(path, "application_id = 1"), "is not a contest's database"),
        (zero_a_page, "is damaged"),
    ],
)
def test_a_harmed_database(entered, harm, cause):
    harm(entered.folder / "contest.sqlite")
    before = snapshot(entered.folder)
    for command in ("grades", "play", "backup copy.zip"):
        assert cause in entered.refusal(f"contest {command}", status=1)
    assert snapshot(entered.folder) == before


@pytest.mark.parametrize("end", [0, 18, 19, 36, -12])
def test_settings_that_are_cut_short(entered, end):
    path = entered.folder / "arena.toml"
    whole = path.read_text()
    path.write_text(whole[:end])
    assert "arena.toml" in entered.refusal("contest grades", status=1)
    path.write_text(whole.partition("roster =")[0])  # one line is a deliberate edit
    entered("contest versions")


def test_a_changed_file_never_plays_and_handing_it_in_again_mends_it(entered):
    [row] = as_json(entered, "versions", "Owls")
    (entered.folder / row["files"]).write_text(marked("edited"))
    for command in ("final", "backup copy.zip"):
        assert "version 1 of Owls" in entered.refusal(f"contest {command}", status=1)
    assert as_json(entered, "finals") == [] and not (entered.folder / "copy.zip").exists()
    assert grades(entered)["s901"]["flags"] == "its files have been changed"
    [again] = entered.submit(entered.write("other.py", marked("Owls", RANDOM)), "--team", "Owls")
    assert again["version"] == 1 and "mended" in again["detail"]
    entered("contest backup copy.zip")


def test_a_backup_holds_no_earlier_one_and_appears_only_when_whole(entered):
    entered("contest backup first.zip")
    entered("contest backup second.zip")
    with zipfile.ZipFile(entered.folder / "second.zip") as archive:
        assert "contest.sqlite" in archive.namelist() and "first.zip" not in archive.namelist()
    entered.inject("backup", "import os, zipfile; zipfile.ZipFile.write = lambda *_: os._exit(9)")
    entered("contest backup third.zip", status=9)
    assert not (entered.folder / "third.zip").exists()
