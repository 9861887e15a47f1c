"""Sheets that state when work was handed in."""

from datetime import UTC
from pathlib import Path

import pytest

from arena.contest.roster import Person, read_hand_in_times
from arena.contest.times import iso
from arena.errors import ArenaError


def read(folder: Path, content: str) -> list[tuple[Person, str]]:
    path = folder / "times.csv"
    path.write_text(content, encoding="utf-8")
    return [(person, iso(when, UTC)[:16]) for person, when in read_hand_in_times(path, UTC)]


@pytest.mark.parametrize(
    ("content", "person"),
    [
        ("id,time\n007,2027-03-01 23:59\n008,\n009,-", Person("007", "")),
        ("Team;Submitted at\nRed;01.03.2027 23:59", Person("", "", team="Red")),
        ("name,date,time\nStudent One,2027-03-01,23:59", Person("", "Student One")),
        ("email,date\none@example.org,2027-03-01 23:59", Person("", "", "one@example.org")),
        (
            "Identifier,Full name,Last modified (submission),Last modified (grade)\n"
            'Participant 12,Student One,"Monday, 1 March 2027, 11:59 PM",-\n'
            "Participant 13,Student Two,-,-",
            Person("", "Student One", moodle_id="12"),
        ),
        (
            "assignment_name,github_username,roster_identifier,submission_timestamp\n"
            "bot,student-one,007,2027-03-01 23:59:00 UTC",
            Person("007", "", github="student-one"),
        ),
    ],
)
def test_who_handed_in_when(tmp_path: Path, content: str, person: Person) -> None:
    assert read(tmp_path, content) == [(person, "2027-03-01T23:59")]


@pytest.mark.parametrize(("other", "meant"), [("25/02", "2027-02-01"), ("02/25", "2027-01-02")])
def test_another_row_settles_the_order(tmp_path: Path, other: str, meant: str) -> None:
    times = read(tmp_path, f"id,time\n1,01/02/2027 10:00\n1,{other}/2027 10:00")
    assert [when for _, when in times] == [f"{meant}T10:00", "2027-02-25T10:00"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,time\n1,01/02/2027 10:00", "line 2: .* may be 1 February or 2 January"),
        ("id,time\n1,25/02/27 1:00\n2,02/25/27 1:00\n3,01/02/27 1:00", "line 4: .* may be"),
        ("id,time\n1,2027-03-01", "line 2: .* no time of day"),
        ("id,time\n,2027-03-01 10:00", "line 2: the time is nobody's"),
        ("id,mark\n1,9", "no time column"),
        ("who,time\n1,2027-03-01 10:00", "no id, name, email or team column"),
    ],
)
def test_a_fault_is_named(tmp_path: Path, content: str, message: str) -> None:
    with pytest.raises(ArenaError, match=message):
        read(tmp_path, content)
