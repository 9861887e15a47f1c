"""People join, leave and change teams."""

import pytest
from contests import start_contest

from arena.contest.opening import open_contest
from arena.contest.people.links import all_links, holder_of
from arena.contest.people.teams import all_teams, members
from arena.errors import ArenaError


def enrolled(sh, *rows):
    """Each person's team, after the roster has been changed to these rows of id, team and alias."""
    lines = [f"{row},Student {row[0]}\n" for row in rows]
    start_contest(sh, "".join(["id,team,alias,name\n", *lines]))
    with open_contest(sh.folder, print) as contest:
        teams = all_teams(contest)
        return {person.id: teams[team] for person, team in members(contest)}


def test_a_generated_name_stays_through_every_change(sh):
    before = enrolled(sh, "a,,", "b,,")
    assert enrolled(sh, "c,,", "b,,Star")["b"].name == "Star"
    assert enrolled(sh, "b,,", "a,,") == before


def test_a_renamed_team_is_the_same_team(sh):
    before = enrolled(sh, "a,Owls,", "b,Owls,", "c,,")
    after = enrolled(sh, "a,Hawks,", "d,Hawks,", "c,Foxes,")
    assert (after["a"].id, after["c"].id) == (before["a"].id, before["c"].id)
    assert (after["d"].name, after["c"].name) == ("Hawks", "Foxes")


def test_teams_that_merge_or_split_inherit_nothing(sh):
    before = enrolled(sh, "a,,", "b,,", "c,Owls,", "d,Owls,")
    after = enrolled(sh, "a,Pair,", "b,Pair,", "c,,", "d,,")
    assert {team.id for team in before.values()}.isdisjoint(team.id for team in after.values())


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
    with pytest.raises(ArenaError, match="Give it another in the alias column"):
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
