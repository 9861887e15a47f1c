"""Where the server's pages are."""

import hashlib
from functools import cache

from arena.contest.pages.rendering import assets
from arena.contest.people.teams import Team

PACKAGE = "arena.server"


class ServerAddresses:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def page(self, name: str) -> str:
        return f"{self._prefix}/{name}"

    def team(self, team: Team) -> str:
        return self.page(f"teams/{team.slug}")

    def match(self, number: int) -> str:
        return self.page(f"matches/{number}")

    def final_match(self, number: int) -> str:
        return self.page(f"final/matches/{number}")

    def asset(self, name: str) -> str:
        return self.page(f"assets/{name}?v={_digest(name)}")

    def manage(self, team: Team) -> str:
        return self.page(f"organiser/teams/{team.slug}")

    def version(self, number: int, part: str) -> str:
        return self.page(f"api/v1/versions/{number}/{part}")


@cache
def _digest(name: str) -> str:
    """In its address, so that a browser can keep it until an upgrade changes it."""
    return hashlib.sha256(assets(PACKAGE)[name]).hexdigest()[:8]
