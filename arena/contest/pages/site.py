"""Renders a contest's pages, and writes the public ones into `site/`, for any web host."""

import os
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote

from arena.contest.contest import SITE_FOLDER, Contest
from arena.contest.final.finals import PUBLISHED, published_final
from arena.contest.final.results import kept_match
from arena.contest.game_file import offered_files
from arena.contest.handing_in.deadlines import Deadlines
from arena.contest.handing_in.versions import current_versions
from arena.contest.ladder.matches import LAST, LadderMatch, MatchReader
from arena.contest.ladder.standings import Ratings, Standings, public_standings, refit
from arena.contest.marking.rivals import telling_losses
from arena.contest.pages import downloads, views
from arena.contest.pages.game import game_view
from arena.contest.people.teams import Team, all_teams
from arena.games.interface import traits_of
from arena.games.registry import SACKSONS, load_game
from arena.report.analysis.judge import Judge
from arena.report.html.rendering import environment_for
from arena.system import locked

PACKAGE = "arena.contest.pages"
_ASSETS = ("theme.css", "tables.css", "site.css", "viewer.css", "board.css", "icon.svg")
_SCRIPTS = ("dom.js", "site.js", "board.js", "viewer.js", "replay.js", "pictures.js")
_MOST_REPLAYS, _REPLAYS_A_TEAM, _LOOKED_THROUGH = 600, 6, 100
_OURS = re.compile(
    r"(team-.+|(final-)?match-\d+|final)\.html|game/.+\.(?i:py)|sackson_arena-.+\.whl"
)


class Addresses(Protocol):
    """Links differ between a folder of files and a server."""

    def page(self, name: str) -> str:
        """Of "rules", "enter" or "final", or with no name, of the standings."""

    def team(self, team: Team) -> str: ...

    def match(self, number: int) -> str | None:
        """None if it has no page."""

    def final_match(self, number: int) -> str: ...

    def game_file(self, name: str) -> str: ...

    def asset(self, name: str) -> str: ...


def render_page(
    contest: Contest, url: Addresses, template: str, *packages: str, **context: Any
) -> str:
    common = {
        "contest": contest,
        "settings": contest.settings,
        "url": url,
        "deadline": Deadlines(contest).for_all,
        "has_final": bool(contest.database.fact(PUBLISHED)),
        "SACKSONS": SACKSONS,
        "seats": traits_of(load_game(contest.settings.game)).seats,
        "frame": "frame.html",
        "measure_for": views.measure_for,
    }
    return environment_for(*packages, PACKAGE).get_template(template).render(common | context)


def enter_view(contest: Contest) -> dict[str, str]:
    return {"wheel": downloads.WHEEL, "toml": downloads.entrants_settings(contest.settings)}


@cache
def assets(*packages: str) -> dict[str, bytes]:
    """The styles and scripts, by their files' names."""
    return {
        file.name: file.read_bytes()
        for package in ("arena.report.html", PACKAGE, *packages)
        for file in files(package).joinpath("templates").iterdir()
        if file.name.endswith((".css", ".js", ".svg"))
    }


class _Files:
    def __init__(self) -> None:
        self.matches: dict[int, LadderMatch] = {}

    def page(self, name: str) -> str:
        return f"{name or 'index'}.html"

    def team(self, team: Team) -> str:
        return f"team-{team.slug}.html"

    def match(self, number: int) -> str | None:
        return f"match-{number}.html" if number in self.matches else None

    def final_match(self, number: int) -> str:
        return f"final-match-{number}.html"

    def game_file(self, name: str) -> str:
        return f"game/{quote(name)}"

    def asset(self, name: str) -> str:
        return name


def write_site(contest: Contest) -> Path:
    """A file at a time, so that the folder may be a web root or a repository of the organiser's."""
    refit(contest)  # a mean score changes when a rival leaves
    (folder := contest.folder / SITE_FOLDER).mkdir(exist_ok=True)
    with locked(contest.folder, ".site.lock", wait=True):
        draft, written = folder / ".draft", set()
        for name, data in _files(contest):
            draft.write_bytes(data.encode() if isinstance(data, str) else data)
            (folder / name).parent.mkdir(exist_ok=True)
            os.replace(draft, folder / name)
            written.add(name)
        for path in (*folder.iterdir(), *folder.glob("game/*")):
            name = path.relative_to(folder).as_posix()
            if _OURS.fullmatch(name) and name not in written:
                path.unlink()
    return folder / "index.html"


def update_site(contest: Contest) -> None:
    """After a change to what may be shown, if there is a site."""
    if (contest.folder / SITE_FOLDER / "index.html").exists():
        write_site(contest)


def _files(contest: Contest) -> Iterator[tuple[str, str | bytes]]:
    """Each comes before whatever links to it."""
    url, standings, judge = _Files(), public_standings(contest), Judge()
    yield from ((name, assets()[name]) for name in (*_ASSETS, *_SCRIPTS))
    chosen = _replays(contest, standings)
    url.matches = {
        line.match.record.match: line.match for lines in chosen.values() for line in lines
    }
    for number, match in url.matches.items():
        view = views.match_view(match.named, judge)
        yield f"match-{number}.html", render_page(contest, url, "match.html", match=match, **view)
    for team in (each for each in all_teams(contest).values() if each.is_active):
        view = views.team_view(contest, team, standings)
        lines = chosen.get(team.id, [])
        page = render_page(contest, url, "team.html", lines=lines, **view)
        yield url.team(team), page
    if final := published_final(contest):
        view = views.final_view(contest, final)
        for number in map(int, (final.results or {})["replays"]):
            if kept := kept_match(final, number, view["teams"]):
                page = render_page(contest, url, "match.html", match=None, **views.match_view(kept))
                yield url.final_match(number), page
        yield "final.html", render_page(contest, url, "final.html", **view)
    for name, source in offered_files(contest.settings.game).items():
        yield f"game/{name}", source
    view = game_view(contest.settings.game) | views.rules_view(contest)
    yield "rules.html", render_page(contest, url, "rules.html", **view)
    packed = contest.folder / SITE_FOLDER / downloads.WHEEL  # which is slow to pack
    yield downloads.WHEEL, packed.read_bytes() if packed.is_file() else downloads.wheel()
    for name in downloads.MANUAL:
        text = downloads.manual_page(name, url.page)
        yield f"manual-{name}.html", render_page(contest, url, "manual.html", text=text)
    yield "enter.html", render_page(contest, url, "enter.html", **view, **enter_view(contest))
    recent = url.matches[max(url.matches)] if url.matches else None
    view = views.standings_view(contest, standings) | views.front_view(contest, recent)
    yield "index.html", render_page(contest, url, "standings.html", **view)


def _replays(contest: Contest, standings: Standings) -> dict[int, list[views.MatchLine]]:
    """For each team, its most telling losses and its latest matches."""
    reader, ratings, current = MatchReader(contest), Ratings(contest), current_versions(contest)
    most = max(1, min(_REPLAYS_A_TEAM, _MOST_REPLAYS // max(len(current), 1)))
    before = LAST if standings.last_match is None else standings.last_match + 1
    chosen = {}
    for team, version in current:
        recent = reader.newest(team.id, _LOOKED_THROUGH, before)
        losses = telling_losses(recent, version.id, ratings, most // 2 * (not team.baseline))
        lines = {match.record.match: views.line_of(match, team, why) for match, why in losses}
        for match in recent:
            if len(lines) < most:
                lines.setdefault(match.record.match, views.line_of(match, team))
        chosen[team.id] = [lines[number] for number in sorted(lines, reverse=True)]
    return chosen
