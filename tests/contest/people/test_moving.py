"""Work that was taken for the wrong person's moves to the right one, and earns only their mark."""

import pytest
from contests import ROSTER, as_json, grades, hand_in, marked, standings, start_contest
from support import zipped


def digests(sh):
    return {who: row["digest"] for who, row in grades(sh).items()}


@pytest.mark.slow
def test_namesakes_who_were_swapped_get_their_own_work_back(sh):
    start_contest(sh, f"{ROSTER}s905,Student Twin,Hares,,\ns906,Student Twin,Mice,,\n")
    files = {f"Student Twin_{n}_assignsubmission_file/bot.py": marked(n) for n in (8, 9)}
    download = zipped(sh.folder / "inbox.zip", files)
    sh.submit(download, status=1)
    for command in ("assign 8 s906", "assign 9 s905"):
        sh(f"contest {command}")
    sh.submit(download)
    sh("contest restore s905 1")
    sh("contest play")
    wrong = digests(sh)
    assert "has moved to Hares, as version 3" in sh("contest assign 8 s905").stdout
    sh("contest assign 9 s906")
    assert {row["outcome"] for row in sh.submit(download)} == {"unchanged"}
    sh.write("roster.csv", (sh.folder / "roster.csv").read_text() + "s907,Student Seven,,,\n")
    right = digests(sh)
    assert (right["s905"], right["s906"]) == (wrong["s906"], wrong["s905"])
    assert [row["team"] for row in as_json(sh, "versions")] == ["Hares", "Mice", "Mice"]
    assert all(standings(sh)[team]["matches"] >= 8 for team in ("Hares", "Mice"))


def test_a_file_that_was_handed_in_for_the_wrong_team_moves(sh):
    start_contest(sh)
    for mark in ("their own", "a slip"):
        hand_in(sh, "Owls", marked(mark))
    sh("contest assign Owls Foxes --version 2")
    versions = [(row["team"], row["version"], row["counts"]) for row in as_json(sh, "versions")]
    assert sorted(versions) == [("Foxes", 1, True), ("Owls", 1, True)]
    assert "took version 2 away" in sh("contest log --format json").stdout
