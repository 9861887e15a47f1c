"""Gives each team's hand-in time, from a sheet that the organiser supplies."""

from collections.abc import Callable
from pathlib import Path

from arena.contest.contest import Contest
from arena.contest.hand_in_times import read_hand_in_times
from arena.contest.people.matching import Owner
from arena.contest.people.teams import fold, members, named_key
from arena.contest.roster import Person, name_key


def times_from(
    contest: Contest, sheet: Path, encoding: str | None
) -> Callable[[Owner], float | None]:
    """A sender's own row, if there is one; otherwise the latest of their team's."""
    rows = read_hand_in_times(
        sheet, contest.settings.timezone, encoding or contest.settings.encoding
    )
    everyone = members(contest)
    namesakes = [name_key(each.person.name) for each in everyone]

    def time_of(owner: Owner) -> float | None:
        assert owner.team
        group = [each.person for each in everyone if each.team == owner.team.id]

        def times(people: list[Person]) -> list[float]:
            ids = {each for person in people for each in _ids(person)}
            names = {key for each in people if namesakes.count(key := name_key(each.name)) == 1}
            by_id = [time for row, time in rows if not ids.isdisjoint(_ids(row))]
            return by_id or [time for row, time in rows if name_key(row.name) in names - {""}]

        own_names = owner.team.key, named_key(owner.team.name)
        by_team = [time for row, time in rows if named_key(row.team or row.name) in own_names]
        found = (times([owner.person]) if owner.person else []) or times(group) or by_team
        return max(found, default=None)

    return time_of


def _ids(person: Person) -> set[str]:
    general = (person.id, person.email, person.github, *person.other_ids)
    ids = {fold(each) for each in general if each}
    platforms = {"canvas": person.canvas_id, "moodle": person.moodle_id}
    return ids | {f"{platform} {each}" for platform, each in platforms.items() if each}
