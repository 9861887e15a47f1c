"""The teams and people that the database knows, their aliases, and how the organiser names them."""

import hashlib
import json
import re
import secrets
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

from arena.contest.contest import Contest
from arena.contest.roster import Person, name_key
from arena.entries.candidate import LONGEST_NAME, tidy_name
from arena.entries.files import MOST_ENTRIES
from arena.entries.platforms import ANONYMOUS
from arena.errors import ArenaError, UsageError, suggest
from arena.text import listed

_ADJECTIVES = """
    agile arctic azure bold brave breezy bright brisk calm cheery clever cobalt cosmic crafty
    daring deft eager electric fearless fleet frosty gallant gentle golden hardy jolly keen lively
    lucky lunar merry mighty nimble noble patient plucky polar quick quiet rapid silver solar
    steady stormy swift valiant velvet witty
"""
_ANIMALS = """
    albatross badger bison bittern caribou cheetah condor coyote curlew dolphin egret falcon gazelle
    gecko gibbon heron ibex ibis jackdaw jaguar kestrel koala lemur lynx magpie marmot meerkat
    mongoose narwhal ocelot okapi osprey otter panda pelican penguin puffin quokka raccoon
    sandpiper starling tapir toucan walrus wombat wren yak zebra
"""


def new_alias(taken: Container[str]) -> str:
    """`taken` holds names in lower case."""
    for attempt in count():
        alias = f"{secrets.choice(_ADJECTIVES.split())}-{secrets.choice(_ANIMALS.split())}"
        if attempt > 10:
            alias += f"-{secrets.randbelow(attempt * 10)}"
        if alias not in taken:
            break
    return alias


@dataclass(frozen=True)
class Team:
    id: int
    key: str
    name: str  # the public one
    alias: str
    baseline: bool
    listed: bool
    withdrawn: bool
    extension: float | None

    @property
    def is_active(self) -> bool:
        return self.listed and not self.withdrawn

    @cached_property
    def slug(self) -> str:
        """For its page's address. Its id would give away its place on the roster."""
        if re.fullmatch(r"[a-z0-9][a-z0-9-]*", self.name):
            return self.name
        plain = unicodedata.normalize("NFKD", self.name).encode("ascii", "ignore").decode().lower()
        words = "-".join(re.findall(r"[a-z0-9]+", plain))[:40]
        return f"{words}_{hashlib.sha256(self.name.encode()).hexdigest()[:8]}"


class TeamMember(NamedTuple):
    person: Person
    team: int


def fold(name: str) -> str:
    """Equal for names that differ only in letter case and spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def named_key(name: str) -> str:
    return f"team {fold(name)}"


def all_teams(contest: Contest) -> dict[int, Team]:
    """Baselines too, and those that have left."""
    return {row["id"]: _team(row) for row in contest.database.rows("SELECT * FROM teams")}


def entered_teams(contest: Contest) -> list[Team]:
    """Those on the roster, withdrawn or not, by name."""
    teams = [team for team in all_teams(contest).values() if team.listed and not team.baseline]
    return sorted(teams, key=lambda team: fold(team.name))


def team_with_id(contest: Contest, number: int) -> Team:
    [row] = contest.database.rows("SELECT * FROM teams WHERE id = ?", number)
    return _team(row)


def names_in_use(contest: Contest) -> set[str]:
    rows = contest.database.rows("SELECT name, alias FROM teams")
    return {fold(name) for row in rows for name in row}


def add_team(contest: Contest, key: str, name: str = "", *, baseline: bool = False) -> Team:
    """With no name it has a generated one. A name that is taken gains a number."""
    taken = names_in_use(contest)
    if contest.database.value("SELECT count(*) FROM teams WHERE listed") >= MOST_ENTRIES:
        raise ArenaError(f"A contest takes {MOST_ENTRIES:,} teams and baselines. Split it in two.")
    alias = new_alias(taken)
    base = tidy_name(name) if name else alias
    names = (base if n == 1 else f"{base[: LONGEST_NAME - 5]}-{n}" for n in count(1))
    public = next(each for each in names if fold(each) not in taken)
    return team_with_id(contest, insert_team(contest, key, public, alias, baseline=baseline))


def insert_team(contest: Contest, key: str, name: str, alias: str, *, baseline: bool) -> int:
    first = {"first_key": key, "first_name": name, "from_roster": bool(contest.settings.roster)}
    return contest.database.insert(
        "teams", key=key, name=name, alias=alias, baseline=baseline, **first
    )


def note_lineup(contest: Contest, team: int, sender: str | None = None) -> int:
    """Who is in the team now, so that what is done for it follows them through any edit."""
    database = contest.database
    ids = database.tuples(
        "SELECT id FROM people WHERE team = ? AND place IS NOT NULL ORDER BY id", team
    )
    row = {
        "team": team,
        "key": team_with_id(contest, team).key,
        "people": json.dumps([each for (each,) in ids]),
        "sender": sender or "",
    }
    same = "SELECT id FROM lineups WHERE (team, key, people, sender) = (?, ?, ?, ?)"
    return int(database.value(same, *row.values()) or database.insert("lineups", **row))


def team_for_key(contest: Contest, key: str, name: str = "") -> Team:
    """In a contest with no roster: the team, which is added if it is new."""
    row = contest.database.row("SELECT * FROM teams WHERE key = ?", key)
    return _team(row) if row else add_team(contest, key, name)


def members(contest: Contest, *, with_leavers: bool = False) -> list[TeamMember]:
    """In the roster's order. With no roster, the authors of downloads stand in for people."""
    rows = contest.database.rows(
        "SELECT json, team FROM people WHERE place IS NOT NULL OR ? ORDER BY place", with_leavers
    )
    found = [TeamMember(person_from(text), team) for text, team in rows]
    if with_leavers or not contest.settings.roster:
        authors = contest.database.rows(
            "SELECT id, name, team, max(seen_at) FROM authors "
            "WHERE team IS NOT NULL AND person IS NULL GROUP BY team, name ORDER BY name"
        )
        # A group's own name, or Moodle's word for anyone, serves only for want of a person's.
        real = [row for row in authors if row[1] != ANONYMOUS and not row[0].startswith("group ")]
        named = {row[2] for row in real}
        real += [row for row in authors if row[2] not in named]
        found += [TeamMember(Person(id_, name), team) for id_, name, team, _ in real]
    return found


def members_by_team(contest: Contest) -> defaultdict[int, list[Person]]:
    people = defaultdict(list)
    for person, team in members(contest):
        people[team].append(person)
    return people


def person_from(text: str) -> Person:
    values = json.loads(text)
    return Person(**values | {"other_ids": tuple(values["other_ids"])})


def people_called(who: str, people: Iterable[TeamMember]) -> list[TeamMember]:
    """By id, else by email, else by name."""
    everyone, wanted = list(people), fold(who)
    tests: list[Callable[[Person], bool]] = [
        lambda person: fold(person.id) == wanted,
        lambda person: fold(person.email) == wanted,
        lambda person: name_key(person.name) == name_key(wanted) != "",
    ]
    found = ([each for each in everyone if test(each.person)] for test in tests)
    return next(filter(None, found), []) if wanted else []


def look_up(contest: Contest, who: str) -> tuple[Team, Person | None] | None:
    """A team by its public name or its name on the roster, or a person and their team."""
    teams, wanted = entered_teams(contest), fold(who)
    named = [team for team in teams if fold(team.name) == wanted]
    if named := named or [team for team in teams if team.key == named_key(wanted)]:
        return named[0], None
    people = people_called(who, members(contest))
    if len({each.team for each in people}) > 1:
        ids = listed([each.person.id for each in people], "id")
        raise UsageError(f"More than one person is called '{who}'. Give the id: {ids}.")
    if not people:
        return None
    return team_with_id(contest, people[0].team), people[0].person if len(people) == 1 else None


def find(contest: Contest, who: str) -> tuple[Team, Person | None]:
    if found := look_up(contest, who):
        return found
    known = [team.name for team in entered_teams(contest)]
    known += [person.name for person, _ in members(contest)]
    hint = suggest(who, known) or " Give a team's name, or a person's id, email or name."
    raise UsageError(f"No team or person in this contest is called '{who}'.{hint}")


def teams_called(contest: Contest, who: str | None) -> list[Team]:
    """That one, or else all."""
    return [find(contest, who)[0]] if who else entered_teams(contest)


def _team(row: sqlite3.Row) -> Team:
    number, key, name, alias, baseline, is_listed, withdrawn, extension, *_ = row
    return Team(
        number, key, name, alias, bool(baseline), bool(is_listed), bool(withdrawn), extension
    )
