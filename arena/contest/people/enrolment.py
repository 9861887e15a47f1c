"""Works out today's teams from the roster and from who was in each team when its work came.

No edit changes that history, so putting a roster back puts everything back.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import count as numbers_from
from math import inf
from typing import NamedTuple

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import current_versions
from arena.contest.ladder.storing import move_matches
from arena.contest.people.teams import (
    Team,
    all_teams,
    fold,
    insert_team,
    members,
    named_key,
    new_alias,
    person_from,
)
from arena.contest.roster import Person
from arena.entries.candidate import tidy_name
from arena.entries.files import MOST_ENTRIES
from arena.errors import ArenaError
from arena.text import count, listed

REMARKS = "remarks on the roster"  # the fact: what its last edit did
ERASED = "erased"
Groups = Mapping[str, list[Person]]  # the roster's teams, by key


class _Lineup(NamedTuple):
    id: int
    team: int
    key: str
    people: list[str]
    sender: str


def chosen_names(contest: Contest, people: Sequence[Person] | None) -> set[str]:
    """The public names that the teams are to have, folded, except for generated ones."""
    if people is None:
        return {fold(name) for _, name in _without_roster(contest).values()}
    return {fold(name) for name in _public_names(_groups(people), []).values()}


def enrol(contest: Contest, people: Sequence[Person] | None) -> list[str]:
    """Within a transaction. Returns what the organiser should know of it."""
    database, groups, before = contest.database, _groups(people or []), all_teams(contest)
    if len(groups) + len(contest.settings.baselines) > MOST_ENTRIES:
        raise ArenaError(f"A contest takes {MOST_ENTRIES:,} teams and baselines. Split the roster.")
    had_people = _people_by_team(contest)
    lineups = [
        _Lineup(number, team, key, json.loads(ids), sender)
        for number, team, key, ids, sender in database.rows("SELECT * FROM lineups ORDER BY id")
        if not before[team].baseline
    ]
    group_of = {person.id: key for key, group in groups.items() for person in group}
    ended = _when_ended(contest, groups, [(before[n].key, ids) for n, ids in had_people.items()])
    heirs = {each.id: _heir(each, groups, group_of, ended) for each in lineups}
    doubts = _doubts(contest, people)
    rows = _rows_for(contest, groups, lineups, heirs, group_of)
    names = _public_names(groups, [team for team in before.values() if team.baseline])
    database.run("UPDATE teams SET listed = 0, key = 'left ' || id WHERE NOT baseline")
    taken = {fold(name) for team in before.values() for name in (team.name, team.alias)}
    for key in (key for key in groups if key not in rows):
        taken.add(alias := new_alias(taken))
        rows[key] = insert_team(contest, key, names[key] or alias, alias, baseline=False)
    wanted = {rows[key]: (key, names[key]) for key in groups}
    if people is None:
        wanted = _without_roster(contest)
        for team, (_, name) in wanted.items():  # so that it comes back, whatever a roster calls it
            database.update("teams", team, first_name=name, from_roster=False)
    _list_teams(contest, wanted, lineups)
    database.run("UPDATE people SET place = NULL")
    database.run_many(
        "REPLACE INTO people VALUES (?, ?, ?, ?)",
        [
            (person.id, rows[group_of[person.id]], place, json.dumps(asdict(person)))
            for place, person in enumerate(people or [])
        ],
    )
    owners = {each.id: rows.get(heirs[each.id], each.team) for each in lineups}
    moves = _move_versions(contest, owners)
    return doubts + _tell(contest, before, had_people, moves)


def _groups(people: Sequence[Person]) -> Groups:
    groups: dict[str, list[Person]] = {}
    for person in people:
        key = named_key(person.team) if person.team else f"person {person.id}"
        groups.setdefault(key, []).append(person)
    return groups


def _when_ended(
    contest: Contest, groups: Groups, ending: list[tuple[str, set[str]]]
) -> dict[str, float]:
    """For each of today's teams, the last lineup before a roster that had it was first edited."""

    def digest(key: str, ids: Iterable[str]) -> str:
        return hashlib.sha256(json.dumps([key, sorted(ids)]).encode()).hexdigest()

    contest.database.run_many(
        "INSERT OR IGNORE INTO past_teams SELECT ?, coalesce(max(id), 0) FROM lineups",
        [[digest(*each)] for each in ending],
    )
    past = dict(contest.database.tuples("SELECT * FROM past_teams"))
    return {key: past.get(digest(key, (p.id for p in group)), inf) for key, group in groups.items()}


def _heir(
    lineup: _Lineup, groups: Groups, group_of: Mapping[str, str], ended: Mapping[str, float]
) -> str:
    """If an edit has been undone, what came meanwhile goes back with its sender."""
    heir, home = _usual_heir(lineup, groups, group_of), group_of.get(lineup.sender)
    return home if heir and home and max(ended[heir], ended[home]) < lineup.id else heir


def _usual_heir(lineup: _Lineup, groups: Groups, group_of: Mapping[str, str]) -> str:
    """Work stays with its name if any of its people do, and else goes with most of them."""
    shares = Counter(group_of[person] for person in lineup.people if person in group_of)
    if lineup.key in shares:
        return lineup.key
    claims = {
        key: (
            share,
            bool(groups[key][0].team),
            -len(groups[key]),
            group_of.get(lineup.sender) == key,
        )
        for key, share in shares.items()
    }
    best = [key for key, claim in claims.items() if claim == max(claims.values())]
    return best[0] if len(best) == 1 else ""


def _rows_for(
    contest: Contest,
    groups: Groups,
    lineups: list[_Lineup],
    heirs: Mapping[int, str],
    group_of: Mapping[str, str],
) -> dict[str, int]:
    """Which stored team each of the roster's is, with its extension and its generated name."""
    unused = contest.database.tuples(
        "SELECT first_key, id FROM teams WHERE NOT baseline AND id NOT IN "
        "(SELECT team FROM lineups) ORDER BY id"
    )
    rows: dict[str, int] = {}
    taken = set()
    for key, team in (
        *((each.key, each.team) for each in lineups if heirs[each.id] == each.key),
        *((heirs[each.id], each.team) for each in lineups),
        *((each.key, each.team) for each in lineups if group_of.keys().isdisjoint(each.people)),
        *unused,
    ):
        if key in groups and key not in rows and team not in taken:
            rows[key] = team
            taken.add(team)
    return rows


def _without_roster(contest: Contest) -> dict[int, tuple[str, str]]:
    """Each team's key and name: those that were added by hand, and any other that has work."""
    rows = contest.database.tuples(
        "SELECT id, first_key, iif(from_roster, name, first_name) FROM teams "
        "WHERE NOT baseline AND first_key NOT LIKE ? AND (NOT from_roster OR id IN "
        "(SELECT lineups.team FROM versions JOIN lineups ON lineups.id = lineup)) ORDER BY id",
        f"{ERASED} %",
    )
    return {team: (key, name) for team, key, name in rows}


def _public_names(groups: Groups, baselines: list[Team]) -> dict[str, str]:
    """Empty for a team that is to have a generated one."""
    names, holders = {}, {fold(team.name): "a baseline" for team in baselines if team.listed}
    for key, group in groups.items():
        given = next((each.alias for each in group if each.alias), group[0].team)
        names[key] = name = tidy_name(given) if given else ""
        if name and fold(name) in holders:
            raise ArenaError(
                f"On the roster, the team of {group[0].id} has the public name '{name}', as has "
                f"{holders[fold(name)]}. Give it another in the alias column."
            )
        holders[fold(name)] = f"the team of {group[0].id}"
    return names


def _list_teams(
    contest: Contest, wanted: Mapping[int, tuple[str, str]], lineups: list[_Lineup]
) -> None:
    """No two share a name, so that the old matches of one that has left pass for nobody else's."""
    teams, keys, names = all_teams(contest), set(), set()
    in_use = {each.team for each in lineups} | {team.id for team in teams.values() if team.baseline}
    choices = [(team.id, team.name) for team in teams.values() if team.baseline and team.listed]
    choices += sorted(((team, name) for team, (_, name) in wanted.items()), key=lambda c: not c[1])
    named = {team for team, _ in choices}
    choices += [(team, teams[team].name * (team in in_use)) for team in teams.keys() - named]
    for team, name in choices:
        alias = teams[team].alias
        options = (name, alias, f"{alias}-{team}")
        names.add(fold(free := next(each for each in options if each and fold(each) not in names)))
        contest.database.update("teams", team, name=free)
    for team, (key, _) in wanted.items():
        contest.database.update(
            "teams", team, listed=True, key=f"left {team}" if key in keys else key
        )
        keys.add(key)


def _move_versions(contest: Contest, owners: Mapping[int, int]) -> Counter[tuple[int, int]]:
    """Each to its lineup's owner. One from another team takes the lowest number that is free."""
    rows = contest.database.tuples(
        "SELECT versions.id, versions.team, number, lineup, lineups.team, first_number "
        "FROM versions JOIN lineups ON lineups.id = lineup ORDER BY versions.id"
    )
    used: defaultdict[int, set[int]] = defaultdict(set)
    changes, moved = [], {}
    rows = [row for row in rows if row[3] in owners]
    for version, was_in, old, lineup, home, number in sorted(
        rows, key=lambda r: owners[r[3]] != r[4]
    ):
        team = owners[lineup]
        if team != home:
            number = next(each for each in numbers_from(1) if each not in used[team])
        used[team].add(number)
        if (team, number) != (was_in, old):
            changes.append((team, -number, version))  # negative until all have left their places
        if team != was_in:
            moved[version] = was_in, team
    contest.database.run_many("UPDATE versions SET team = ?, number = ? WHERE id = ?", changes)
    contest.database.run("UPDATE versions SET number = -number WHERE number < 0")
    if moved:
        move_matches(contest, moved)
    return Counter(moved.values())


def _doubts(contest: Contest, people: Sequence[Person] | None) -> list[str]:
    """Of edits that are more often slips than meant."""
    rows = contest.database.tuples("SELECT json FROM people WHERE place IS NOT NULL")
    was_called = {each.id: each.name for each in (person_from(text) for (text,) in rows)}
    if people is None:
        return [
            "arena.toml now names no roster, so people's links have stopped working, and each "
            "entry will be a team under its file's name. If that is a slip, put the line back."
        ] * bool(was_called)
    names = set(was_called.values())
    swapped = [p.id for p in people if p.name in names and was_called.get(p.id, p.name) != p.name]
    return [
        f"On the roster, these have another person's name than before: {listed(swapped, 'id')}. "
        "Work, links and marks go by the id. If a column was sorted alone, put the roster back."
    ] * bool(swapped)


def _people_by_team(contest: Contest) -> defaultdict[int, set[str]]:
    people = defaultdict(set)
    for person, team in members(contest):
        people[team].add(person.id)
    return people


def _tell(
    contest: Contest,
    before: Mapping[int, Team],
    had_people: Mapping[int, set[str]],
    moves: Counter[tuple[int, int]],
) -> list[str]:
    after, people, remarks, gone = all_teams(contest), _people_by_team(contest), [], []
    playing = {team.id: version.number for team, version in current_versions(contest)}
    with_work = {team for (team,) in contest.database.rows("SELECT DISTINCT team FROM versions")}
    for (old, new), versions in moves.items():
        contest.record_event(f"took over {count(versions, 'version')}", new, "the roster")
        plays = f", which now plays its version {playing[new]}" if new in playing else ""
        remarks.append(
            f"{count(versions, 'version')} of {before[old].name} to {after[new].name}{plays}"
        )
    for old_team in (team for team in before.values() if not team.baseline):
        team = after[old_team.id]
        stays = team.listed and old_team.listed
        for what, happened in (
            ("left the roster", old_team.listed and not team.listed and team.id in with_work),
            ("came back to the roster", team.listed and not old_team.listed),
            ("was renamed on the roster", stays and team.name != old_team.name),
            ("changed its members", stays and people[team.id] != had_people[team.id]),
        ):
            if happened:
                contest.record_event(what, team.id, "the roster")
        if old_team.listed and team.id in with_work:
            if not team.listed:
                gone.append(old_team.name)
            elif team.key != old_team.key:
                remarks.append(f"the versions of {old_team.name} to {team.name}")
    undo = "Nothing is lost by an edit, and an earlier roster brings back its teams."
    return [
        *[f"The roster moves work with its people: {'; '.join(remarks)}. {undo}"] * bool(remarks),
        *[
            f"No longer on the roster, and so off the ladder: {listed(gone, 'team')}. "
            f"{undo} For a new team to go on with one, hand it in "
            "again for that team."
        ]
        * bool(gone),
    ]
