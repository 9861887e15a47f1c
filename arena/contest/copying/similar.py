"""Gathers what is to be compared for copying: every version, earlier years, and the handouts."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from arena.contest.contest import Contest
from arena.contest.copying.pairs import Pair, Work, similar_pairs
from arena.contest.game_file import given_sources
from arena.contest.handing_in.versions import all_versions, check_intact, scratch_folder
from arena.contest.people.teams import all_teams, members_by_team
from arena.entries.candidate import Candidate, distinct_names
from arena.entries.discovery import Finder
from arena.entries.files import contents
from arena.errors import ArenaError
from arena.play.execution import ProgressListener

_YEAR = re.compile(r"(19|20)\d\d(?!\d)")
CAUTION = (
    "A likeness is a reason to look, not proof. Two teams may have followed one textbook, "
    "and a rewritten copy is not found."
)


def find_similar(
    contest: Contest,
    listener: ProgressListener,
    *,
    earlier: list[Path],
    handouts: list[Path],
    least: float = 0.3,
) -> list[Pair]:
    """`earlier` and `handouts` come on top of those in the settings."""
    settings, teams, works = contest.settings, all_teams(contest), []
    earlier = earlier + [contest.folder / each for each in [settings.earlier] if each]
    handouts = handouts + [contest.folder / each for each in settings.handouts]
    for path in (*earlier, *handouts):
        if not path.exists():
            raise ArenaError(f"There is no {path}. Check the path where you gave it.")
    check_intact(contest)
    for team, versions in all_versions(contest).items():
        for version in {each.digest: each for each in reversed(versions)}.values():
            if version.entry and version.entry.path:
                home = version.entry.home(contest.folder)
                label = f"version {version.number}"
                works.append(Work(teams[team].name, label, home, teams[team].baseline))
    with (
        Finder(contest.folder / "bots", listener.warn) as finder,
        scratch_folder(contest) as scratch,
    ):
        for place in earlier:
            works += [
                Work(f"{place.name}/{bot.name}", "earlier", _path_of(bot), earlier=True)
                for bot in distinct_names(_entries_in(finder, place))
            ]
        given = [
            path
            for each in handouts
            for path in (map(_path_of, finder.many([each])) if each.suffix == ".zip" else [each])
        ]
        for at, source in enumerate(given_sources(contest.folder, settings.game)):
            given.append(scratch / f"game{at}.py")
            given[-1].write_text(source, "utf-8")
        return similar_pairs(
            works, given, least=least, warn=listener.warn, progress=listener.progress
        )


def as_json(contest: Contest, pairs: list[Pair]) -> list[dict[str, Any]]:
    """An earlier year's entry has no people and no time."""
    teams, people = all_teams(contest), members_by_team(contest)
    names = {team.name: [each.name for each in people[team.id]] for team in teams.values()}
    times = {
        (teams[team].name, f"version {each.number}"): contest.iso(each.time)
        for team, versions in all_versions(contest).items()
        for each in versions
    }
    return [
        {
            "teams": list(pair.teams),
            "versions": list(pair.labels),
            "people": [names.get(team, []) for team in pair.teams],
            "times": [times.get(side) for side in zip(pair.teams, pair.labels, strict=True)],
            "similarity": round(pair.similarity, 3),
            "passages": [list(map(asdict, passage)) for passage in pair.passages],
            "note": CAUTION,
        }
        for pair in pairs
    ]


def _entries_in(finder: Finder, place: Path) -> list[Candidate]:
    """A folder of entries, a download, or a folder with one of those for each year."""
    inside = contents(place) if place.is_dir() else []
    by_year = inside and all(_YEAR.match(each.name) and each.suffix != ".py" for each in inside)
    return finder.many(inside if by_year else [place])


def _path_of(bot: Candidate) -> Path:
    path = bot.home or bot.main
    assert path, "a path is never an installed bot"
    return path
