"""People join, leave and change teams."""

import contextlib
from random import Random

import pytest
from contests import ROSTER, as_json, grades, start_contest

from arena.contest.actions import extend, withdraw
from arena.contest.handing_in.versions import ACCEPTED, Origin, add_version
from arena.contest.ladder.standings import refit
from arena.contest.ladder.storing import Played, store_matches
from arena.contest.listing import version_rows
from arena.contest.marking.marks import Marks
from arena.contest.marking.rivals import records_of_team
from arena.contest.opening import open_contest
from arena.contest.people.links import all_links, holder_of
from arena.contest.people.teams import (
    all_teams,
    entered_teams,
    find,
    members,
    named_key,
    team_for_key,
)
from arena.errors import ArenaError
from arena.referee.record import Hand, Record


def enrolled(sh, *rows):
    """Each person's team, after the roster has been changed to these rows of id, team and alias."""
    lines = [f"{row},Student {row[0]}\n" for row in rows]
    start_contest(sh, "".join(["id,team,alias,name\n", *lines]))
    with open_contest(sh.folder, print) as contest:
        teams = all_teams(contest)
        for _, team in members(contest):  # a team is known by what has been done for it
            withdraw(contest, teams[team], withdrawn=False)
        return {person.id: teams[team] for person, team in members(contest)}


def hand_in(sh, who, at=None):
    """A version with no files, since checking a bot takes far longer than the rest."""
    with open_contest(sh.folder, print) as contest:
        team, person = find(contest, who)
        origin = Origin(person.name, person.id) if person else Origin()
        when = at and contest.read_time(at)
        add_version(contest, team.id, origin._replace(submitted_at=when), status=ACCEPTED)


def test_a_generated_name_stays_through_every_change(sh):
    before = enrolled(sh, "a,,", "b,,")
    assert enrolled(sh, "c,,", "b,,Star")["b"].name == "Star"
    assert enrolled(sh, "b,,", "a,,") == before


def test_a_renamed_team_is_the_same_team(sh):
    before = enrolled(sh, "a,Owls,", "b,Owls,", "c,,")
    after = enrolled(sh, "a,Hawks,", "d,Hawks,", "c,Foxes,")
    assert (after["a"].id, after["c"].id) == (before["a"].id, before["c"].id)
    assert (after["d"].name, after["c"].name) == ("Hawks", "Foxes")


def test_teams_that_merge_keep_both_histories_and_the_edit_says_so(sh):
    start_contest(sh)
    for team in ("Foxes", "Owls", "Foxes"):
        hand_in(sh, team)
    before = as_json(sh, "versions")
    start_contest(sh, ROSTER.replace("Foxes", "Owls"))
    assert "2 versions of Foxes to Owls, which now plays its version 3" in sh("contest log").stderr
    merged = as_json(sh, "versions")
    assert [(row["team"], row["version"], row["counts"]) for row in merged] == [
        ("Owls", 2, False),
        ("Owls", 1, False),
        ("Owls", 3, True),
    ]
    start_contest(sh)
    assert as_json(sh, "versions") == before


def random_edit(sh, rng):
    people = rng.sample("abcdefg", rng.randint(0, 7))
    teams = ["", "", "Owls", "Foxes", "Hawks", "greedy"]
    rows = [f"{who},Student {who},{rng.choice(teams)}\n" for who in people]
    start_contest(
        sh,
        "".join(["id,name,team\n", *rows]) * (rng.random() < 0.8),
        baselines=rng.choice([["random"], ["random", "greedy"], ["random=greedy"], []]),
        deadline=rng.choice(["2098-01-01", "2099-01-01"]),
        move_time=rng.choice([1, 1, 2]),
    )


def do_some_work(contest, rng):
    if not contest.settings.roster:
        for name in ("Owls", "Bears"):
            team_for_key(contest, named_key(name), name)
    for team in entered_teams(contest):
        own = [person.id for person, each in members(contest) if each == team.id]
        for _ in range(rng.randrange(3)):
            origin = Origin(person=rng.choice([None, *own]))
            add_version(contest, team.id, origin, status=ACCEPTED)
        if rng.random() < 0.3:
            extend(contest, team, f"2099-12-{rng.randint(1, 31):02}")
        if rng.random() < 0.1:
            withdraw(contest, team)
    versions = [number for (number,) in contest.database.rows("SELECT id FROM versions")]
    last = contest.database.value("SELECT count(*) FROM matches")
    for number in range(last + 1, last + 20 * (len(versions) > 1)):
        hands = [Hand("", (rng.randrange(3), 1))]
        record = Record(number, 0, 0, "3 7 2", tuple(rng.sample(versions, 2)), hands, {})
        store_matches(contest, contest.period, [Played(record, (0, 0))])
    refit(contest)


def all_that_shows(contest):
    teams = entered_teams(contest)
    links = [(link, holder_of(contest, link.token)) for link in all_links(contest)]
    seats = contest.database.tuples("SELECT * FROM appearances")
    records = [records_of_team(contest, team.id) for team in teams]
    return teams, version_rows(contest, teams), links, Marks(contest).rows(), seats, records


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=[pytest.mark.slow] * (n > 4)) for n in range(25)]
)
def test_putting_the_files_back_restores_everything(sh, seed):
    rng = Random(seed)

    def after_an_edit(action):
        while True:
            random_edit(sh, rng)
            with contextlib.suppress(ArenaError), open_contest(sh.folder, len) as contest:
                return action(contest)

    for _ in range(rng.randrange(3)):
        after_an_edit(lambda contest: do_some_work(contest, rng))
    before = after_an_edit(lambda contest: do_some_work(contest, rng) or all_that_shows(contest))
    files = {path: path.read_bytes() for path in sh.folder.glob("*.[ct][so]*")}
    for _ in range(rng.randint(1, 4)):
        after_an_edit(all_links)
    for path, data in files.items():
        path.write_bytes(data)
    with open_contest(sh.folder, len) as contest:
        assert all_that_shows(contest) == before


def test_taking_the_roster_away_again_brings_back_the_same_names(sh):
    start_contest(sh)
    hand_in(sh, "Owls")
    for roster in (None, ROSTER.replace("Owls", "Hawks"), None):
        start_contest(sh, roster)
        [row] = as_json(sh, "versions")
    assert row["team"] == "Owls"


def test_work_that_comes_under_a_wrong_roster_follows_its_sender(sh):
    start_contest(sh)
    hand_in(sh, "Foxes")
    start_contest(sh, ROSTER.replace("One,Owls", "One,Foxes").replace("Three,Foxes", "Three,Owls"))
    hand_in(sh, "s901")
    start_contest(sh)
    assert [(row["team"], row["sender"]) for row in as_json(sh, "versions")] == [
        ("Foxes", "organiser"),
        ("Owls", "Student One"),
    ]


def test_a_link_follows_its_person_and_is_void_off_the_roster(sh):
    def holder(token):
        with open_contest(sh.folder, print) as contest:
            return holder_of(contest, token)

    enrolled(sh, "a,Owls,", "b,Owls,", "c,Foxes,")
    with open_contest(sh.folder, print) as contest:
        tokens = {link.id: link.token for link in all_links(contest)}
    enrolled(sh, "a,Foxes,", "c,Foxes,")
    assert (holder(tokens["a"]).team.name, holder(tokens["b"])) == ("Foxes", None)


@pytest.mark.parametrize("rows", [("a,Owls,", "b,,owls"), ("a,Random,",)])
def test_no_two_teams_or_baselines_share_a_public_name(sh, rows):
    with pytest.raises(ArenaError, match=r"Give it another in the alias column|A team is called"):
        enrolled(sh, *rows)


@pytest.mark.parametrize("names", [("Hawks", "Owls"), ("Hawks", "Eagles")])
def test_work_follows_its_people_when_names_change_hands(sh, names):
    before = enrolled(sh, "a,Owls,", "b,Owls,", "c,Hawks,")
    after = enrolled(sh, f"a,{names[0]},", f"b,{names[0]},", f"c,{names[1]},")
    assert [(after[who].id, after[who].name) for who in "ac"] == [
        (before["a"].id, names[0]),
        (before["c"].id, names[1]),
    ]


def test_a_team_is_renamed_as_one_member_leaves_it(sh):
    before = enrolled(sh, "a,Owls,", "b,Owls,", "c,,")
    assert enrolled(sh, "a,Eagles,", "b,Pair,", "c,Pair,")["a"].id == before["a"].id


@pytest.mark.parametrize("team", ["Foxes", ""])
def test_work_that_came_during_a_wrong_merge_goes_back_with_its_sender(sh, team):
    right = ROSTER.replace("Foxes", team)
    start_contest(sh, right)
    hand_in(sh, "s901")
    start_contest(sh, ROSTER.replace("Foxes", "Owls"))
    hand_in(sh, "s903")
    start_contest(sh, right)
    rows = as_json(sh, "versions")
    assert {row["sender"]: row["team"] == "Owls" for row in rows if row["counts"]} == {
        "Student One": True,
        "Student Three": False,
    }


def test_someone_who_leaves_a_team_leaves_its_work(sh):
    start_contest(sh, ROSTER.replace("Owls", ""))
    sh("contest links")
    start_contest(sh)
    hand_in(sh, "s902")
    start_contest(sh, ROSTER.replace("Two,Owls", "Two,").replace("Four,", "Four,Owls"))
    assert [row["team"] for row in as_json(sh, "versions")] == ["Owls"]
    assert "sent by someone now in another team" in grades(sh)["s901"]["flags"]


def test_a_merged_teams_work_keeps_its_extension(sh):
    start_contest(sh, deadline="2001-03-01T12:00Z")
    hand_in(sh, "Owls", "2001-02-01T12:00Z")
    sh("contest extend Foxes --until 2001-03-09T12:00Z")
    hand_in(sh, "Foxes", "2001-03-05T12:00Z")
    start_contest(sh, ROSTER.replace("Foxes", "Owls"), deadline="2001-03-01T12:00Z")
    assert [row["late"] for row in as_json(sh, "versions", "Owls")] == ["no", "no"]


def test_likely_slips_are_pointed_out(sh):
    start_contest(sh)
    sh("contest links")
    start_contest(sh, ROSTER.replace("s901", "x").replace("s903", "s901").replace("x,", "s903,", 1))
    assert "another person's name than before: s903, s901" in sh("contest log").stderr
    start_contest(sh, None)
    assert "links have stopped working" in sh("contest log").stderr
