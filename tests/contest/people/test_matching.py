"""Whose each author of a download is."""

import pytest
from contests import start_contest

from arena.contest.opening import open_contest
from arena.contest.people.matching import Matcher, remember
from arena.entries.candidate import Author

ROSTER = """\
id,name,team,alias,email,github
101,Student Óne,,A,one@example.org,login-one
102,Student Two,,B,two@example.org,
103,Student Twin,,C,twin-c@example.org,
104,Student Twin,Red Team,D,twin-d@example.org,
"""


def owners(sh, *downloads, roster=ROSTER):
    """Of the last download's authors: each one's team, and on what ground."""
    start_contest(sh, roster, baselines=[])
    with open_contest(sh.folder, print) as contest:
        for download in downloads:
            authors = [Author(*each.split(":")) for each in download]
            matcher = Matcher(contest, authors)
            found = [matcher.owner_of(author, "") for author in authors]
            for author, owner in zip(authors, found, strict=True):
                remember(contest, author, owner)
    return [owner.team and f"{owner.team.name} by {owner.ground}" for owner in found]


@pytest.mark.parametrize(
    ("download", "expected"),
    [
        (["canvas:101:onestudent", "canvas:104:twinstudent"], ["A by id", "D by id"]),
        (["canvas:101:onestudent", "canvas:102:newsurname"], ["A by id", "B by id"]),
        # These numbers are on the roster, but as other people's.
        (["canvas:102:onestudent", "canvas:101:twostudent"], ["A by name", "B by name"]),
        (["moodle:102:Student One", "moodle:103:Someone Else"], ["A by name", None]),
        (["moodle:101:Participant"], [None]),
        (["moodle:7:Student Twin"], [None]),
        (["moodle:7:Student Two", "moodle:8:Student Two"], [None, None]),
        (["moodle:7:Red Team-Student Twin"], ["D by name"]),
        (["moodle:7:Red Team", "canvas:9:redteam"], ["D by team", "D by team"]),
        (["moodle:7:Student Twin twin-c@example.org"], ["C by email"]),
        (["github-classroom:login-one:Login-One"], ["A by id"]),
    ],
)
def test_an_author_is_matched_only_on_sound_evidence(sh, download, expected):
    assert owners(sh, download) == expected


def test_a_gradebooks_own_numbers_tell_namesakes_apart(sh):
    roster = 'Student,ID,SIS User ID,Alias\n"Twin, Student",71,s1,A\n"Twin, Student",72,s2,B\n'
    download = ["canvas:72:twinstudent", "canvas:71:twinstudent", "canvas:73:twinstudent"]
    assert owners(sh, download, roster=roster) == ["B by id", "A by id", None]


def test_a_namesake_who_is_not_on_the_roster_never_takes_a_place(sh):
    assert owners(sh, ["canvas:7:twostudent"], ["canvas:8:twostudent"]) == [None]


def test_with_no_roster_each_author_keeps_a_generated_name(sh):
    monday = ["moodle:1:Student Twin", "moodle:2:Student Twin"]
    first = owners(sh, monday, roster=None)
    assert owners(sh, monday[::-1], roster=None) == first[::-1]
    assert len(set(first)) == 2 and "student" not in "".join(first).lower()


@pytest.mark.parametrize(
    ("name", "team"),
    [
        ("red_team", "D"),
        ("a", "A"),
        ("102", "B"),
        ("TWO@example.org", "B"),
        ("one_student", "A"),
        ("Student Twin", None),
        ("bot", None),
    ],
)
def test_a_plain_file_is_matched_by_its_name(sh, name, team):
    start_contest(sh, ROSTER, baselines=[])
    with open_contest(sh.folder, print) as contest:
        owner = Matcher(contest, []).owner_of(None, name)
    assert owner.team.name == team if team else owner.team is None
