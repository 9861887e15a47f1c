"""Brings the database's teams and people into line with the roster."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict

from arena.contest.contest import Contest
from arena.contest.people.aliases import new_alias
from arena.contest.people.teams import Team, all_teams, fold, members, named_key, names_in_use
from arena.contest.sheets.roster import Person
from arena.entries.candidate import tidy_name
from arena.entries.files import MOST_ENTRIES
from arena.errors import ArenaError
from arena.text import listed


def enrol(contest: Contest, people: Sequence[Person], warn: Callable[[str], None]) -> None:
    """Within a transaction. A team that leaves keeps its versions, in case it comes back."""
    database = contest.database
    wanted: defaultdict[str, list[Person]] = defaultdict(list)
    for person in people:
        wanted[named_key(person.team) if person.team else f"person {person.id}"].append(person)
    before = all_teams(contest)
    if len(wanted) + len(contest.settings.baselines) > MOST_ENTRIES:
        raise ArenaError(f"A contest takes {MOST_ENTRIES:,} teams and baselines. Split the roster.")
    earlier = {person.id: team for person, team in members(contest)}
    by_key = _continuations(contest, wanted, before, earlier)
    names = _public_names(wanted, [team for team in before.values() if team.baseline])
    taken = names_in_use(contest) | {fold(name) for name in names.values()}
    chosen = {fold(name) for name in names.values()}
    database.run("UPDATE teams SET listed = 0 WHERE NOT baseline")
    database.run("UPDATE people SET place = NULL")
    for old in before.values():  # its key may be another team's from now on
        if old.key in wanted and by_key.get(old.key) != old:
            database.update("teams", old.id, key=f"left {old.id}")
    places = {person.id: place for place, person in enumerate(people)}
    for key, group in wanted.items():
        team = by_key.get(key)
        keeps_alias = team and (names[key] or team.alias not in chosen)
        alias = team.alias if team and keeps_alias else new_alias(taken)
        taken.add(alias)
        values = {"key": key, "name": names[key] or alias, "alias": alias, "listed": True}
        if team:
            database.update("teams", number := team.id, **values)
            had = {person for person, was_in in earlier.items() if was_in == team.id}
            for what, happened in (
                ("came back to the roster", not team.listed),
                ("was renamed on the roster", team.name != values["name"]),
                ("changed its members", team.listed and had != {each.id for each in group}),
            ):
                if happened:
                    contest.record_event(what, team.id, "the team")
        else:
            number = database.insert("teams", baseline=False, **values)
        database.run_many(
            "REPLACE INTO people VALUES (?, ?, ?, ?)",
            [(each.id, number, places[each.id], json.dumps(asdict(each))) for each in group],
        )
    database.run("DELETE FROM tokens WHERE holder LIKE 'team %'")  # now each person has their own
    _see_off(contest, before, warn)


def _continuations(
    contest: Contest,
    wanted: dict[str, list[Person]],
    teams: dict[int, Team],
    earlier: dict[str, int],
) -> dict[str, Team]:
    """Which earlier team each of the roster's is. Work follows its people before its name."""
    named = {team.key: team for team in teams.values()}
    came_from = {
        key: {earlier[each.id] for each in group if each.id in earlier}
        for key, group in wanted.items()
    }
    went_to = Counter(team for sources in came_from.values() for team in sources)
    # For each of the roster's teams whose earlier members were all in one team, that team.
    sole = {key: teams[min(sources)] for key, sources in came_from.items() if len(sources) == 1}
    senders: defaultdict[int, set[str]] = defaultdict(set)
    for team, person in contest.database.rows("SELECT DISTINCT team, person FROM versions"):
        senders[team].add(person)

    def goes_home(key: str) -> bool:
        """From a team that never handed anything in, to one for which they did."""
        own = key in named and any(
            each.id in senders.get(named[key].id, ()) for each in wanted[key]
        )
        return own and sole[key].id not in senders

    whole = [(key, team) for key, team in sole.items() if went_to[team.id] == 1]
    in_part = [(key, team) for key, team in sole.items() if wanted[key][0].team]
    heirs = Counter(team for _, team in in_part)
    found: dict[str, Team] = {}
    taken = set()
    for key, team in (
        *((key, team) for key, team in whole if not goes_home(key)),
        *((key, named[key]) for key in wanted if key in named),
        *whole,
        *((key, team) for key, team in in_part if heirs[team] == 1),
    ):
        if key not in found and team not in taken:
            found[key] = team
            taken.add(team)
    return found


def _public_names(wanted: dict[str, list[Person]], baselines: list[Team]) -> dict[str, str]:
    """Empty for a team that is to have a generated one."""
    names, holders = {}, {fold(team.name): "a baseline" for team in baselines if team.listed}
    for key, group in wanted.items():
        given = next((each.alias for each in group if each.alias), group[0].team)
        names[key] = name = tidy_name(given) if given else ""
        if name and fold(name) in holders:
            raise ArenaError(
                f"On the roster, the team of {group[0].id} has the public name '{name}', as has "
                f"{holders[fold(name)]}. Give it another in the alias column."
            )
        holders[fold(name)] = f"the team of {group[0].id}"
    return names


def _see_off(contest: Contest, before: dict[int, Team], warn: Callable[[str], None]) -> None:
    """Tell of those that left with work. Their old matches must not pass for another team's."""
    after = all_teams(contest)
    in_use = {fold(team.name) for team in after.values() if team.listed}
    with_work = {team for (team,) in contest.database.rows("SELECT DISTINCT team FROM versions")}
    gone = []
    for team in after.values():
        if not team.listed and fold(team.name) in in_use:
            contest.database.update("teams", team.id, name=new_alias(names_in_use(contest)))
        if not team.listed and team.id in with_work and before[team.id].listed:
            contest.record_event("left the roster", team.id, "the team")
            gone.append(team.name)
    if gone:
        warn(
            f"No longer on the roster, and so off the ladder: {listed(gone, 'team')}. "
            "Their versions are kept, and come back if they do. For a new team to go on with one, "
            "submit it again with --team."
        )
