"""Renders a contest's pages, and says where each one is."""

from functools import cache
from importlib.resources import files
from typing import Any, Protocol

from arena.contest.contest import Contest
from arena.contest.final.finals import PUBLISHED
from arena.contest.handing_in.deadlines import Deadlines
from arena.contest.people.teams import Team
from arena.report.html.rendering import environment_for

PACKAGE = "arena.contest.pages"


class Addresses(Protocol):
    """Links differ between a folder of files and a server."""

    def page(self, name: str) -> str:
        """Of "rules", "enter" or "final", or with no name, of the standings."""

    def team(self, team: Team) -> str: ...

    def match(self, number: int) -> str | None:
        """None if it has no page."""

    def final_match(self, number: int) -> str: ...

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
        "frame": "frame.html",
    }
    return environment_for(*packages, PACKAGE).get_template(template).render(common | context)


@cache
def assets(*packages: str) -> dict[str, bytes]:
    """The styles and scripts, by their files' names."""
    return {
        file.name: file.read_bytes()
        for package in ("arena.report.html", PACKAGE, *packages)
        for file in files(package).joinpath("templates").iterdir()
        if file.name.endswith((".css", ".js", ".svg"))
    }
