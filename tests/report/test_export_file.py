"""`arena replay` takes an export in place of a run."""

import csv
import json
import shutil

import pytest
from support import DATA, Shell

import arena

pytestmark = pytest.mark.xdist_group("export")

CHOOSY = """
import arena
PLACE = arena.param("place", 0)

def play(state):
    return state.legal_moves[PLACE]
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A shell with a run. One of its bots has a name that a spreadsheet would take for a sum."""
    sh = Shell(tmp_path_factory.mktemp("played"))
    sh.write("choosy.py", CHOOSY)
    bots, params = {"choosy": sh.folder / "choosy.py", "+1": "greedy"}, {"choosy": {"place": -1}}
    arena.run(bots, rounds=2, seed=1, params=params, workers=1, out=sh.folder / "run")
    return sh


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_replays_as_its_run_does_with_the_values_that_were_set(played, form):
    sh = played
    sh.write("saved.txt", sh("export run --format", form).stdout.replace("\n", "\r\n"))
    assert sh("replay saved.txt --match 2").stdout == sh("replay run --match 2").stdout
    again = sh("replay saved.txt --match 2 --debug choosy.py")
    assert "are the same as in" in again.stdout and "the dice will differ" in again.stderr
    assert "The nearest are 1, 2." in sh.refusal("replay saved.txt --match 9", status=1)


def test_an_export_that_has_been_through_a_spreadsheet(played):
    sh, book = played, pytest.importorskip("openpyxl").Workbook()
    header, *rows = csv.reader(sh("export run --format csv").stdout.splitlines())
    rows = [["Spring"], [], [heading.upper() for heading in header], *rows]
    for row in rows:
        book.active.append(row)
    book.save(sh.folder / "saved.xlsx")
    with (sh.folder / "saved.csv").open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    for name in ("saved.xlsx", "saved.csv"):
        assert sh(f"replay {name} --match 2").stdout == sh("replay run --match 2").stdout


def test_without_set_an_export_has_no_column_for_it(sh):
    shutil.copytree(DATA / "format-2/run", sh.folder / "run")
    assert "params" not in sh("export run --format csv").stdout


@pytest.mark.parametrize("text", ['{"match": 1, "players": 7}\n', "id,name\n"])
def test_another_file_is_refused(sh, text):
    sh.write("notes.txt", text)
    assert "is not a run, an export" in sh.refusal("replay notes.txt --match 1", status=1)


def test_a_teams_file_gives_the_seat_that_is_named_and_no_other(sh):
    sh.write("own.py", CHOOSY)
    sh("run own.py random --game liars-dice(players=4) --rounds 1 --out run")
    row = sh.matches("run")[0]
    dice = {"seat": row["players"].index("own"), "load_seed": "1", "match_seed": "2"}
    sh.write("matches.jsonl", json.dumps(row | {"dice": dice | {"move_time": 1}}))

    def seats(source, name):
        lines = sh(f"replay {source} --match 1 --input", name).stdout.splitlines()
        return [line for line in lines if line.startswith(("seat", "see"))]

    assert seats("matches.jsonl", "own.py") == seats("run", "own") != seats("run", "own (2)")
    assert seats("matches.jsonl", "own (2)=own.py") == seats("run", "own (2)")
    assert "own (2)" in sh.refusal("replay matches.jsonl --match 1 --input owl=own.py")
