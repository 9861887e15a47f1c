"""Each person's own token, and the link that signs them in with it."""

import hashlib
import hmac
import secrets
from typing import NamedTuple

from arena.contest.contest import ORGANISER, Contest
from arena.contest.people.teams import (
    Team,
    entered_teams,
    find,
    members_by_team,
    person_from,
    team_with_id,
)
from arena.contest.roster import Person

DEFAULT_URL = "http://127.0.0.1:8000"
_SERVED_AT = "served at"  # the fact: a server's address, and the setting, at its last start


class Link(NamedTuple):
    id: str
    name: str
    email: str
    team: str
    token: str
    link: str


class Holder(NamedTuple):
    """Whose a token is. The organiser has no team, and a team with no roster has no person."""

    team: Team | None = None
    person: Person | None = None

    @property
    def key(self) -> str:
        if self.team is None:
            return ORGANISER
        return f"person {self.person.id}" if self.person else f"team {self.team.id}"


def holders_of(contest: Contest, teams: list[Team]) -> list[Holder]:
    if not contest.settings.roster:
        return [Holder(team) for team in teams]
    people = members_by_team(contest)
    return [Holder(team, person) for team in teams for person in people[team.id]]


def links_for(contest: Contest, holders: list[Holder], url: str | None = None) -> list[Link]:
    authors, rows = members_by_team(contest), []
    with contest.database.transaction():
        for holder in holders:
            team, token = holder.team, _token_of(contest, holder)
            stand_in = Person(team.name, team.name) if team else Person(ORGANISER, ORGANISER)
            person = holder.person or next(iter(authors[team.id] if team else []), stand_in)
            link = f"{url or address_of_server(contest)}/join/{token}"
            rows.append(
                Link(person.id, person.name, person.email, team.name if team else "", token, link)
            )
    return rows


def all_links(contest: Contest, url: str | None = None) -> list[Link]:
    return links_for(contest, holders_of(contest, entered_teams(contest)), url)


def address_of_server(contest: Contest) -> str:
    """As it was last started, unless `url` has been edited since."""
    served, setting = contest.database.fact(_SERVED_AT), contest.settings.url
    return str(served["url"]) if served and served["setting"] == setting else setting or DEFAULT_URL


def note_served_at(contest: Contest, url: str) -> None:
    contest.database.set_fact(_SERVED_AT, {"url": url, "setting": contest.settings.url})


def _token_of(contest: Contest, holder: Holder) -> str:
    select = "SELECT token FROM tokens WHERE holder = ?"
    if contest.database.value(select, holder.key) is None:
        token = secrets.token_hex(20)  # no sign that a spreadsheet or a shell would act on
        contest.database.run(
            "INSERT OR IGNORE INTO tokens VALUES (?, ?, ?)", holder.key, token, _hash(token)
        )
    return str(contest.database.value(select, holder.key))


def holder_of(contest: Contest, token: str) -> Holder | None:
    """A person's token follows them to another team, and is void while they are off the roster."""
    row = contest.database.row("SELECT holder, token FROM tokens WHERE hash = ?", _hash(token))
    if not (row and hmac.compare_digest(row["token"].encode(), token.encode())):
        return None
    kind, _, number = row["holder"].partition(" ")
    if kind == ORGANISER:
        return Holder()
    if kind == "team":  # with a roster, each person has their own
        return None if contest.settings.roster else Holder(team_with_id(contest, int(number)))
    select = "SELECT team, json FROM people WHERE id = ? AND place IS NOT NULL"
    person = contest.database.row(select, number)
    return Holder(team_with_id(contest, person[0]), person_from(person[1])) if person else None


def holders_called(contest: Contest, who: str) -> list[Holder]:
    if who.strip().lower() in (ORGANISER, "organizer"):
        return [Holder()]
    team, person = find(contest, who)
    return (
        [Holder(team, person)]
        if person and contest.settings.roster
        else holders_of(contest, [team])
    )


def renew(contest: Contest, holders: list[Holder]) -> None:
    """Their old links, and every browser that has followed one, stop working."""
    with contest.database.transaction():
        for holder in holders:
            contest.database.run("DELETE FROM tokens WHERE holder = ?", holder.key)
            contest.record_event("renewed a link", holder.team.id if holder.team else None)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()
