"""A `Visit` is one request: who asks, and what they may see. A `Site` is what all visits share."""

import contextlib
import hashlib
import hmac
import io
import threading
import time
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, unquote, urlsplit

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from markupsafe import Markup
from starlette.datastructures import FormData, UploadFile

from arena.contest.contest import ORGANISER, Contest
from arena.contest.handing_in.versions import Origin, Version, version_with_id
from arena.contest.ladder.matches import LAST, LadderMatch, MatchFilter, MatchReader
from arena.contest.ladder.standings import FROZEN, Standings, public_standings, standings
from arena.contest.opening import refresh
from arena.contest.pages.site import assets, render_page
from arena.contest.people.links import Holder, holder_of
from arena.contest.people.teams import Team, all_teams
from arena.contest.uploads import Refusal, Sent
from arena.errors import ArenaError, for_a_page
from arena.report.tables import write_rows_csv
from arena.server.guards import Body
from arena.server.practice import Practices

PACKAGE = "arena.server"
_IDLE_CONNECTIONS = 8
_RANKING_SHARE = 0.01  # of the time, at most
_TOO_QUICK_TO_MIND = 0.005  # seconds, so that a small contest's standings are never behind
_HEAVY_AT_ONCE, _HEAVY_WAITING = 2, 16
API = "/api/v1"
NOT_FOUND = "There is nothing at this address."
T = TypeVar("T")
_A_YEAR = 365 * 86_400
_NEEDS_LINK = "This needs your own link. Follow the one that the organiser sent you."
_NEEDS_TOKEN = "The token is missing or wrong. It is the last part of your link."


class ServerAddresses:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self.which_final = ""  # the query that names it, if it is not the usual one

    def page(self, name: str) -> str:
        return f"{self._prefix}/{name}"

    def team(self, team: Team) -> str:
        return self.page(f"teams/{team.slug}")

    def match(self, number: int) -> str:
        return self.page(f"matches/{number}")

    def final_match(self, number: int) -> str:
        return self.page(f"final/matches/{number}{self.which_final}")

    def game_file(self, name: str) -> str:
        return self.page(f"game/{quote(name)}")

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


class Site:
    def __init__(self, contest: Contest, url: str, health: Callable[[], dict[str, Any]]) -> None:
        """`url` is the address that people use, with any sub-path."""
        self.url, self.prefix, self.health = url, urlsplit(url).path, health
        self.folder, self.settings = contest.folder, contest.settings
        # Browsers share a host's cookies among its ports, and each contest needs its own.
        self.cookie = f"arena-{hashlib.sha256(url.encode()).hexdigest()[:8]}"
        self.problem = ""  # with the organiser's files, while the last good settings stand
        self.read_at = time.time()  # when those were last taken in
        self.arriving: Counter[str] = Counter()  # uploads, by the link that they come through
        self.tables: dict[bool, tuple[Standings, Markup]] = {}  # the latest drawn, live or not
        self.recent: tuple[object, int] = None, 0  # the front page's match, and when it was chosen
        self.practices = Practices()
        self._own, self._lock = contest, threading.Lock()
        # For the larger pages. Threads that read many rows at once fight for Python's lock at each
        # one, and all finish far later than they would in turn.
        self.in_turn = threading.Lock()
        self._idle: list[Contest] = []
        self._kept: dict[object, tuple[object, float, Any]] = {}
        self._heavy = threading.Semaphore(_HEAVY_AT_ONCE)
        self._queue = threading.Semaphore(_HEAVY_WAITING)

    @contextlib.contextmanager
    def contest(self) -> Iterator[Contest]:
        """For one request. An edit to the roster or the settings holds from the next one on."""
        with self._lock:
            try:
                if refresh(self._own, lambda _: None):  # the worker tells the organiser
                    self.settings, self.problem = self._own.settings, ""
                    self.read_at = time.time()
            except (ArenaError, OSError) as error:
                self.problem = for_a_page(error)
            contest = self._idle.pop() if self._idle else None
        contest = contest or Contest(self.folder, self.settings)
        contest.settings = self.settings
        try:
            yield contest
        finally:
            if len(self._idle) < _IDLE_CONNECTIONS:
                self._idle.append(contest)
            else:
                contest.database.close()

    def standings(self, contest: Contest, *, live: bool) -> Standings:
        """`live` ones are never frozen."""
        return self.kept(standings if live else public_standings, contest)

    def kept(self, work: Callable[[Contest], T], contest: Contest) -> T:
        """Its result is the same object until it changes, and is worked out only now and then."""
        with self._lock:
            state = self._own.database.changes_by_others(), self._own.files_read
            before, due, kept = self._kept.get(work, (None, 0, None))
            found: T | None = kept
            if found and (state == before or time.monotonic() < due):
                return found
            if found:  # others make do with the old meanwhile
                self._kept[work] = before, time.monotonic() + 1, found
        began = time.thread_time()
        fresh = work(contest)
        fresh = found if found and found == fresh else fresh
        spent = time.thread_time() - began
        due = time.monotonic() + min(spent / _RANKING_SHARE, 2) * (spent > _TOO_QUICK_TO_MIND)
        self._kept[work] = state, due, fresh
        return fresh

    def forget_standings(self) -> None:
        """So that whoever has just acted sees the result."""
        with self._lock:
            self._kept.clear()

    @contextlib.contextmanager
    def heavy_work(self) -> Iterator[None]:
        """A few at a time, so that downloads and practice games leave room for pages."""
        if not self._queue.acquire(blocking=False):
            raise Refusal(503, "The server is busy. Try again in a moment.")
        try:
            with self._heavy:
                yield
        finally:
            self._queue.release()

    def close(self) -> None:
        for contest in (*self._idle, self._own):
            contest.database.close()


class Visit:
    def __init__(self, request: Request, site: Site, contest: Contest) -> None:
        self.request, self.site, self.contest = request, site, contest
        self.url = ServerAddresses(site.prefix)
        self.body: Body = request.scope["body"]
        self.is_api = request.scope["path"].startswith(f"{API}/")
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        # A proxy in front may have a password of its own, under another scheme.
        self.by_bearer = scheme.lower() == "bearer"
        # The API changes nothing for a cookie alone, so it needs no guard against other sites.
        cookie = (
            "" if self.is_api and request.method != "GET" else request.cookies.get(site.cookie, "")
        )
        self._token = bearer.strip() if self.by_bearer else cookie
        self.holder = holder_of(contest, self._token) if self._token else None
        self.team, self.person = self.holder or Holder()
        self.is_organiser = self.holder == Holder()

    @property
    def csrf(self) -> str:
        """Only a page of this site, for this holder, can know it."""
        return hmac.new(self._token.encode(), b"form", "sha256").hexdigest() if self.holder else ""

    @property
    def who(self) -> str:
        """For the log of events."""
        return self.person.id if self.person else ORGANISER if self.is_organiser else "the team"

    def origin(self, when: float) -> Origin:
        person = self.person
        return Origin(person.name, person.id, when) if person else Origin(self.who, None, when)

    def require_link(self) -> None:
        if not self.holder:
            raise Refusal(401, _NEEDS_TOKEN if self.is_api else _NEEDS_LINK)

    def check_link_still_holds(self) -> None:
        """After a long upload, during which it may have been renewed."""
        now = holder_of(self.contest, self._token)
        if not (now and now.team and self.team and now.team.id == self.team.id):
            raise Refusal(401, _NEEDS_TOKEN if self.is_api else _NEEDS_LINK)

    def own_team(self) -> Team:
        if not self.team:
            raise Refusal(403, "This is for a team, and the organiser's link belongs to none.")
        return self.team

    def check_form(self, given: object) -> None:
        if not (
            self.by_bearer
            or hmac.compare_digest(str(given).encode("utf-8", "replace"), self.csrf.encode())
        ):
            raise Refusal(403, "This form is out of date. Go back, reload the page and try again.")

    def allow_body(self, most: int) -> int:
        """For a route that takes files. Returns the size that the request declares."""
        self.body.limit = most
        self.body.check(declared := int(self.request.headers.get("content-length") or 0))
        return declared

    def standings(self) -> Standings:
        return self.site.standings(self.contest, live=self.is_organiser)

    def team_at(self, slug: str) -> Team:
        for team in all_teams(self.contest).values():
            if (team.listed if self.is_organiser else team.is_active) and team.slug == slug:
                return team
        raise Refusal(404, NOT_FOUND)

    def version(self, number: int) -> Version:
        """Another team's is no different from one that does not exist."""
        version = version_with_id(self.contest, number) if 0 < number < LAST else None
        if not (version and version.team in self._trusted()):
            raise Refusal(404, NOT_FOUND)
        return version

    def match(self, number: int) -> LadderMatch:
        match = MatchReader(self.contest, self._trusted()).match(number)
        if not match or all(number >= self._first_hidden(team) for team in match.teams):
            raise Refusal(404, NOT_FOUND)
        return match

    def matches(self, team: Team | None, most: int, before: int = LAST) -> list[LadderMatch]:
        reader = MatchReader(self.contest, self._trusted())
        return reader.newest(team.id if team else None, most, min(before, self._first_hidden(team)))

    def filtered(
        self, team: Team, most: int, before: int, only: MatchFilter
    ) -> tuple[list[LadderMatch], int | None]:
        reader = MatchReader(self.contest, self._trusted())
        return reader.filtered(team.id, most, min(before, self._first_hidden(team)), only)

    def page(self, template: str, **context: Any) -> Response:
        """A page that asks again with its ETag is told if nothing has changed."""
        own = [("organiser", "Organiser")] if self.is_organiser else [("me", "My team")]
        shared = {
            "frame": "server_frame.html",
            "frame_styles": ["server.css"],
            "frame_scripts": ["live.js"],
            "more_pages": [("play", "Play"), *own * bool(self.holder)],
            "visit": self,
            "now": time.time(),
            "is_frozen": self.is_organiser and bool(self.contest.database.fact(FROZEN)),
            "notice": unquote(self.request.cookies.get(self._notice_cookie, "")),
        }
        text = render_page(self.contest, self.url, template, PACKAGE, **shared | context)
        html = text.encode("utf-8", "replace")
        tag = {"ETag": f'"{hashlib.sha256(html).hexdigest()[:20]}"'}
        if self.request.headers.get("if-none-match", "").endswith(tag["ETag"]):
            return Response(status_code=304, headers=tag)
        response = HTMLResponse(html, headers=tag)
        if shared["notice"]:
            self.set_cookie(response, self._notice_cookie, "", 0)
        return response

    def go_to(self, page: str, notice: str = "") -> Response:
        """That page shows the notice, once."""
        response = RedirectResponse(self.url.page(page), 303)
        if notice:
            self.set_cookie(response, self._notice_cookie, quote(notice[:300], safe=""), 60)
        return response

    def set_cookie(self, response: Response, name: str, value: str, seconds: int = _A_YEAR) -> None:
        is_secure = self.site.url.startswith("https:") or self.request.scope["scheme"] == "https"
        path = self.site.prefix or "/"
        response.set_cookie(
            name, value, seconds, path=path, secure=is_secure, httponly=True, samesite="lax"
        )

    @property
    def _notice_cookie(self) -> str:
        return f"{self.site.cookie}-notice"

    def _trusted(self) -> Container[int]:
        """The teams whose private things this visitor may see."""
        return range(LAST) if self.is_organiser else [self.team.id] if self.team else []

    def _first_hidden(self, team: Team | None) -> int:
        """While the standings are frozen, newer matches are for their own teams alone."""
        last = None if team and team.id in self._trusted() else self.standings().last_match
        return LAST if last is None else last + 1


def files_in(form: FormData, field: str = "file") -> Sent:
    files = [each for each in form.getlist(field) if isinstance(each, UploadFile)]
    return [(each.filename, each.file) for each in files if each.filename]


def saving_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def csv_file(name: str, columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> Response:
    write_rows_csv(columns, rows, text := io.StringIO())
    return Response(text.getvalue().encode(errors="replace"), 200, saving_as(name), "text/csv")


def _visit(request: Request) -> Iterator[Visit]:
    site: Site = request.app.state.site
    with site.contest() as contest:
        yield Visit(request, site, contest)


Anyone = Annotated[Visit, Depends(_visit)]


async def _viewer(visit: Anyone) -> Visit:
    if visit.contest.settings.private or visit.by_bearer:
        visit.require_link()
    return visit


async def _signed_in(visit: Anyone) -> Visit:
    visit.require_link()
    return visit


SignedIn = Annotated[Visit, Depends(_signed_in)]


async def _organiser(visit: SignedIn) -> Visit:
    if not visit.is_organiser:
        raise Refusal(403, "This is for the organiser.")
    return visit


async def _form(visit: SignedIn) -> dict[str, str]:
    """A small form's fields, once it is known to come from one of our pages."""
    form = await visit.request.form(max_files=0)
    visit.check_form(form.get("csrf"))
    return {name: str(value).strip() for name, value in form.items()}


Viewer = Annotated[Visit, Depends(_viewer)]  # anyone, unless the contest is private
Organiser = Annotated[Visit, Depends(_organiser)]
Form = Annotated[dict[str, str], Depends(_form)]
