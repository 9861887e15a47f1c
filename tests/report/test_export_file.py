"""`arena replay` takes an export in place of a run."""

import pytest
from support import RANDOM


@pytest.mark.slow
@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_replays_as_its_run_does(sh, form):
    sh("run", sh.write("dice.py", RANDOM), *["greedy", "--rounds", "2", "--out", "run"])
    sh.write("saved.txt", sh("export run --format", form).stdout.replace("\n", "\r\n"))
    assert sh("replay saved.txt --match 2").stdout == sh("replay run --match 2").stdout
    assert "the dice will differ" in sh("replay saved.txt --match 2 --debug dice.py").stderr
    assert "The nearest are 1, 2." in sh.refusal("replay saved.txt --match 9", status=1)


def test_another_file_is_refused(sh):
    sh.write("notes.txt", '{"match": 1, "players": 7}\n')
    assert "is not a run, an export" in sh.refusal("replay notes.txt --match 1", status=1)
