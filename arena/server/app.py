"""Puts the routes together, and turns each kind of failure into a clear answer."""

import errno
import sys
from collections.abc import Collection

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

import arena
from arena.contest.database import StorageError
from arena.contest.uploads import FULL_DISK, Refusal
from arena.errors import ArenaError, GameError, for_a_page, in_full
from arena.report.html.rendering import environment_for
from arena.server.guards import Guards
from arena.server.routes import api, organiser, public, team
from arena.server.visit import API, NOT_FOUND, PACKAGE, ServerAddresses, Site
from arena.text import one_line, printable

ROUTERS = api.router, public.router, team.router, organiser.router


def create_app(site: Site, names: Collection[str]) -> ASGIApp:
    app = FastAPI(
        title="Arena",
        version=arena.__version__,
        servers=[{"url": site.prefix or "/"}],
        openapi_url=None,  # it is a route of ours, so that a private contest keeps it
        redirect_slashes=False,
    )
    app.state.site = site
    for router in ROUTERS:
        app.include_router(router)
    for kind in (ArenaError, OSError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    return Guards(app, site.url, names)


async def _explain(request: Request, error: Exception) -> Response:
    """The page names nothing of the contest, which may be private, and needs no database."""
    if isinstance(error, GameError):
        print(printable(in_full(error), "\n"), file=sys.stderr, flush=True)
    status, message = _status_and_message(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    headers |= {401: {"WWW-Authenticate": "Bearer"}}.get(status, {})
    headers |= {"Retry-After": "10"} if status in (429, 503) else {}
    wants_json = request.headers.get("accept") == "application/json"
    if wants_json or request.scope["path"].startswith(f"{API}/"):
        return JSONResponse({"detail": message}, status, headers)
    url = ServerAddresses(request.app.state.site.prefix)
    page = environment_for(PACKAGE).get_template("refusal.html")
    was_form = request.method == "POST" and status not in (401, 403)
    text = page.render(url=url, status=status, message=message, was_form=was_form)
    return HTMLResponse(text, status, headers)


def _status_and_message(error: Exception) -> tuple[int, str]:
    match error:
        case Refusal():
            return error.status, str(error)
        case OSError(errno=errno.ENOSPC | errno.EDQUOT) | StorageError(is_full=True):
            return 507, FULL_DISK
        case StorageError() | OSError():  # whose own words hold the server's paths
            return 503, "The server cannot use its disk just now, so nothing was stored. Try again."
        case GameError():  # whose own words are for the organiser, and may hold a secret
            return 503, "The game's own code has failed. Tell the organiser."
        case HTTPException():
            return error.status_code, NOT_FOUND if error.status_code == 404 else error.detail
        case RequestValidationError():
            place, fault = error.errors()[0]["loc"], error.errors()[0]["msg"]
            return (404, NOT_FOUND) if place[0] == "path" else (422, f"{place[-1]}: {fault}.")
    return 400, one_line(for_a_page(error), 1000) or "The request was cut short."
