"""Works out whose each item of a download is: by an id, else by email, else by a name."""

import re
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arena.authoring.naming import Authors
from arena.contest.contest import Contest
from arena.contest.people.teams import (
    Team,
    TeamMember,
    all_teams,
    fold,
    members,
    named_key,
    team_for_key,
)
from arena.contest.roster import Person, name_key, squashed_names
from arena.entries.candidate import Author, Submitted
from arena.entries.platforms import ANONYMOUS, CANVAS, CLASSROOM, MOODLE
from arena.text import listed

BY_ID, BY_EMAIL, BY_NAME, BY_TEAM, ASSIGNED = "id", "email", "name", "team", "assigned"
_EMAIL = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")


class Owner(NamedTuple):
    """With no team, `ground` says why there is none."""

    team: Team | None
    ground: str
    person: Person | None = None


class Matcher:
    """Use it within a transaction, since in a contest with no roster it adds teams."""

    def __init__(self, contest: Contest, authors: Iterable[Author]) -> None:
        self._contest, self._authors = contest, list(dict.fromkeys(authors))
        self._teams = all_teams(contest)
        self._known = contest.database.rows(
            "SELECT * FROM authors WHERE team IS NOT NULL ORDER BY seen_at"
        )
        self._roster = _Roster(contest, self._teams)
        self._claims = Counter(
            each.person.id for author in self._authors for each in self._roster.named(author)
        )
        self._shared_ids = {
            platform for platform in (CANVAS, MOODLE) if self._shares_ids_with(platform)
        }
        records: dict[tuple[int, str, str], Submitted] = {}
        for platform, number, name, _, team, *_ in self._known:
            new = Submitted(platform=platform, author=name)
            records.setdefault((team, platform, name), new).ids.append(number)
        self._earlier = Authors(records, self._authors)

    def owner_of(self, author: Author | None, name: str) -> Owner:
        """`name` is the entry's own, which is all there is to go by with no author."""
        if self._contest.settings.roster:
            return self._on_the_roster(author) if author else self._by_own_name(name)
        if author is None:
            same = self._roster.teams_called(name)
            return Owner(
                same[0] if same else team_for_key(self._contest, named_key(name), name), ""
            )
        if earlier := self._earlier.earlier(author):
            return Owner(
                self._teams[earlier[0]], BY_ID if author in self._earlier.by_id else BY_NAME
            )
        if self._earlier.perhaps(author):
            cause = f"Moodle's numbers have changed, and several authors are called {author.name}."
            return Owner(None, cause)
        key = f"author {author.platform} {author.id} {author.name}"
        return Owner(team_for_key(self._contest, key), BY_ID)

    def knows(self, author: Author | None, name: str) -> bool:
        """Whether it is someone's who is in the contest now. It adds no team."""
        if self._contest.settings.roster:
            return self.owner_of(author, name).person is not None
        if author:
            return any((row["platform"], row["id"], row["name"]) == author for row in self._known)
        return bool(self._roster.teams_called(name))

    def _on_the_roster(self, author: Author) -> Owner:
        remembered, named = self._remembered(author), self._roster.named(author)
        if remembered and remembered.ground == ASSIGNED:
            return remembered
        email = _EMAIL.search(author.name)
        for ground, people in (
            (BY_ID, self._by_id(author, named)),
            (BY_EMAIL, self._roster.by_email[fold(email[0])] if email else []),
        ):
            if owner := self._one_team(people, ground):
                return owner
        if remembered:
            return remembered
        if len(teams := self._roster.teams_named(author)) == 1:
            return Owner(teams[0], BY_TEAM)
        named = [each for each in named if not self._has_another_id(each.person, author)]
        if len({each.team for each in named}) > 1:
            ids = listed([each.person.id for each in named], "id")
            return Owner(None, f"Several people on the roster are called {author.name}: {ids}.")
        if len(named) == 1 and self._claims[named[0].person.id] > 1:
            return Owner(None, f"Several authors here are called {author.name}.")
        return self._one_team(named, BY_NAME) or Owner(
            None, f"Nobody on the roster matches {author.name}."
        )

    def _by_own_name(self, name: str) -> Owner:
        """A file or folder may be named after its team, or after a member."""
        roster, as_author = self._roster, Author(CLASSROOM, "", name)
        if len(teams := roster.teams_called(name) or roster.teams_named(as_author)) == 1:
            return Owner(teams[0], BY_TEAM)
        for ground, people in (
            (BY_ID, roster.by_id[fold(name)]),
            (BY_EMAIL, roster.by_email[fold(name)]),
            (BY_NAME, roster.named(as_author)),
        ):
            if owner := self._one_team(people, ground):
                return owner
            if people:
                return Owner(None, f"Several people on the roster are called {name}.")
        return Owner(None, f"No team or person on the roster is called {name}.")

    def _by_id(self, author: Author, named: list[TeamMember]) -> list[TeamMember]:
        """A platform's number may equal someone's student number by chance."""
        own = self._roster.by_platform_id[author.platform, fold(author.id)]
        if author.platform == MOODLE and author.name != ANONYMOUS:  # it may be a group's number
            own = [each for each in own if each in named]
            if not named:
                return []
        if own:
            return own
        same = self._roster.by_id[fold(author.id)]
        if author.platform == CLASSROOM or author.platform in self._shared_ids:
            return same
        return [each for each in same if each in named]

    def _shares_ids_with(self, platform: str) -> bool:
        """Whether the authors whose names are on the roster have their roster's ids too."""
        agreed = Counter(
            any(each in named for each in self._roster.by_id[fold(author.id)])
            for author in self._authors
            if author.platform == platform and (named := self._roster.named(author))
        )
        if platform == MOODLE:  # whose numbers belong to one assignment, and are seldom shared
            return agreed[True] > max(agreed[False], 1)
        return agreed[True] > agreed[False] or not agreed[False]

    def _remembered(self, author: Author) -> Owner | None:
        for row in reversed(self._known):
            same_name = author.platform != MOODLE or row["name"] in (author.name, ANONYMOUS)
            if (row["platform"], row["id"]) == author[:2] and same_name:
                if member := self._roster.by_own_id.get(row["person"]):
                    return Owner(self._teams[member.team], row["ground"], member.person)
                if row["person"] is None and self._teams[row["team"]].listed:
                    return Owner(self._teams[row["team"]], row["ground"])
        return None

    def _has_another_id(self, person: Person, author: Author) -> bool:
        """Canvas gives a person one number for good, so another number is another person."""
        known = {
            row["id"]
            for row in self._known
            if (row["platform"], row["person"]) == (CANVAS, person.id)
        }
        return author.platform == CANVAS and bool((known | {person.canvas_id}) - {"", author.id})

    def _one_team(self, people: Sequence[TeamMember], ground: str) -> Owner | None:
        if len({each.team for each in people}) != 1:
            return None
        person = people[0].person if len(people) == 1 else None
        return Owner(self._teams[people[0].team], ground, person)


def remember(contest: Contest, author: Author, owner: Owner) -> None:
    """One that is nobody's is kept too, so that the organiser can assign it by its number."""
    contest.database.run(
        "REPLACE INTO authors VALUES (?, ?, ?, ?, ?, ?, ?)",
        *author,
        owner.person and owner.person.id,
        owner.team and owner.team.id,
        owner.ground if owner.team else "",
        time.time(),
    )


def moodle_participants(contest: Contest, *, no_groups: bool) -> list[sqlite3.Row]:
    """The authors whose number is surely a person's, the latest last. A group has its own."""
    roster = _Roster(contest, all_teams(contest))
    rows = contest.database.rows(
        "SELECT id, name, person, team, ground FROM authors "
        "WHERE platform = ? AND team IS NOT NULL ORDER BY seen_at",
        MOODLE,
    )
    return [
        row
        for row in rows
        if no_groups
        or row["name"] == ANONYMOUS
        or row["ground"] == BY_EMAIL
        or roster.named(Author(MOODLE, row["id"], row["name"]))
    ]


class _Roster:
    """The people, by everything that a download may call them."""

    def __init__(self, contest: Contest, teams: dict[int, Team]) -> None:
        people = members(contest) if contest.settings.roster else []
        self._teams = [team for team in teams.values() if team.listed and not team.baseline]
        self.by_own_id = {each.person.id: each for each in people}
        self.by_id = defaultdict[str, list[TeamMember]](list)
        self.by_email = defaultdict[str, list[TeamMember]](list)
        self.by_platform_id = defaultdict[tuple[str, str], list[TeamMember]](list)
        self._by_name = defaultdict[str, list[TeamMember]](list)
        self._by_team_name = defaultdict[str, list[Team]](list)
        for member in people:
            person = member.person
            for each in {*map(fold, (person.id, person.github, *person.other_ids))} - {""}:
                self.by_id[each].append(member)
            own = {CANVAS: person.canvas_id, MOODLE: person.moodle_id, CLASSROOM: person.github}
            for platform, each in own.items():
                self.by_platform_id[platform, fold(each)] += [member] * bool(each)
            self.by_email[fold(person.email)] += [member] * bool(person.email)
            for spelling in {name_key(person.name), *squashed_names(person.name)} - {""}:
                self._by_name[spelling].append(member)
            team = teams[member.team]
            for spelling in squashed_names(person.team) - {""}:
                if team not in self._by_team_name[spelling]:
                    self._by_team_name[spelling].append(team)

    def named(self, author: Author) -> list[TeamMember]:
        if author.name == ANONYMOUS:
            return []
        # Moodle writes Group-Member, where a group's or a member's name may have a hyphen too.
        endings = [author.name[found.end() :] for found in re.finditer("-", author.name)]
        for name in (author.name, *endings * (author.platform == MOODLE)):
            if people := self._by_name[name_key(name)] or self._by_name[_squashed(name)]:
                in_that_group = [
                    each
                    for each in people
                    if each.person.team
                    and _squashed(author.name) == _squashed(each.person.team + name)
                ]
                return in_that_group or people
        return []

    def teams_called(self, public_name: str) -> list[Team]:
        return [team for team in self._teams if fold(team.name) == fold(public_name)]

    def teams_named(self, author: Author) -> list[Team]:
        return self._by_team_name[_squashed(author.name)]


def _squashed(name: str) -> str:
    return "".join(map(name_key, re.findall(r"[^\W_]+", fold(name))))
