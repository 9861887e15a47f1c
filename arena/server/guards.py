"""The limits on a request and on idle connections, which all pass before they reach a route."""

import asyncio
import contextlib
import ipaddress
import resource
import socket
import time
from collections.abc import Collection
from typing import Any, ClassVar
from urllib.parse import urlsplit

from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from arena.contest.uploads import MEGABYTE, Refusal
from arena.entries.files import MANY_ENTRIES, ONE_ENTRY

LARGEST_FORM = 2**16
LARGEST_UPLOAD = ONE_ENTRY.megabytes * MEGABYTE + 2**18  # with room for the form around it
LARGEST_IMPORT = MANY_ENTRIES.megabytes * MEGABYTE
MOST_FILES = ONE_ENTRY.files
UPLOADS_AT_ONCE = 3  # through one link, still arriving
MOST_CONNECTIONS = 2000
SILENCE_SECONDS = 15  # before a request's head, or between two parts of its body
SLOWEST_BODY = 10_000  # bytes a second, after its first minute
# From one address, which may be a whole class's.
REQUESTS_A_SECOND, REQUESTS_AT_ONCE = 300, 5000
MOST_ROWS = 500  # on a page of matches
_CROWDED = 0.8  # of the most connections
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MOST_ADDRESSES = 10_000
_TAIL = 1024  # bytes


def most_connections() -> int:
    """Each may need a file for its upload and three for the database, beside its socket."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 5 * MOST_CONNECTIONS
    with contextlib.suppress(ValueError, OSError):
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return min(MOST_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2)


class Connection(H11Protocol):
    """Closed if no request's head arrives in time. Uvicorn's own would wait for ever."""

    # Each with its last request and its timer, the one that has waited longest first.
    _waiting: ClassVar[dict["Connection", tuple[object, asyncio.TimerHandle]]] = {}

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        is_crowded = len(self.connections) > _CROWDED * (self.limit_concurrency or 0)
        while is_crowded and self._waiting and not next(iter(self._waiting))._close_if_silent():
            pass
        self._expect_request()

    def on_response_complete(self) -> None:
        self._expect_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _expect_request(self) -> None:
        self._stop_waiting()
        timer = self.loop.call_later(SILENCE_SECONDS, self._close_if_silent)
        self._waiting[self] = self.cycle, timer

    def _stop_waiting(self) -> None:
        if self in self._waiting:
            self._waiting.pop(self)[1].cancel()

    def _close_if_silent(self) -> bool:
        is_silent = self.cycle is self._waiting[self][0]
        self._stop_waiting()
        if is_silent:
            self.transport.close()
        return is_silent


class Body:
    """A request's body, as it arrives. A route that takes files raises its `limit` first."""

    def __init__(self, receive: Receive, content_type: str) -> None:
        # The form's parser would take the parts that came, and say nothing of the rest.
        boundary = parse_options_header(content_type)[1].get(b"boundary")
        self._closing, self._tail = b"--%s--" % boundary if boundary else b"", b""
        self.limit = LARGEST_FORM
        # Time in which the server had yet to ask for the body does not count against its sender.
        self.arrived_at = time.time()
        self._receive, self._size, self._waited, self._is_whole = receive, 0, 0.0, False

    async def receive(self) -> Message:
        if self._is_whole:  # whoever asks now is listening for a disconnection
            return await self._receive()
        began = time.monotonic()
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await self._receive()
        except TimeoutError:
            raise Refusal(408, "The request stopped before its end. Send it again.") from None
        self.arrived_at += time.monotonic() - began
        self._size += len(message.get("body", b""))
        self._waited += time.monotonic() - began
        if self._waited > 60 + self._size / SLOWEST_BODY:
            raise Refusal(408, "The request came too slowly. Try a better connection.")
        self._is_whole = not message.get("more_body")
        self.check(self._size)
        self._tail = (self._tail + message.get("body", b"")[-_TAIL:])[-_TAIL:]
        if self._is_whole and self._closing not in self._tail:
            raise Refusal(400, "The upload was cut short, so none of it is kept. Send it again.")
        return message

    def check(self, size: int) -> None:
        if size > self.limit:
            most = self.limit // MEGABYTE
            raise Refusal(
                413,
                f"That is larger than {most} MB. Leave out what is not needed."
                if most
                else "That is too large for this form.",
            )


class Guards:
    def __init__(self, app: ASGIApp, url: str, names: Collection[str]) -> None:
        """`names` are this server's own, beside the one in its `url`."""
        self._app, self._url, own = app, urlsplit(url), socket.gethostname()
        known = "localhost", own, f"{own}.local", self._url.hostname or "", *names
        self._names = {name.lower() for name in known}
        self._spent: dict[str, float] = {}  # by address: when its allowance will be whole again

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    # Over plain HTTP, browsers would complain of that one.
                    if is_trusted or name != "Cross-Origin-Opener-Policy":
                        headers.setdefault(name, value)
            await send(message)

        headers, prefix = Headers(scope=scope), self._url.path
        is_trusted = self._url.scheme == "https" or scope["scheme"] == "https"
        try:
            self._check_rate((scope.get("client") or [""])[0])
            self._check_host(headers.get("host", ""))
            if scope["method"] not in ("GET", "HEAD"):
                self._check_origin(headers)
        except Refusal as refusal:
            wait = {"Retry-After": "1"} if refusal.status == 429 else None
            response = JSONResponse({"detail": str(refusal)}, refusal.status, wait)
            await response(scope, receive, send_with_headers)
            return
        # A proxy may pass the sub-path on, or take it off.
        if prefix and f"{scope['path']}/".startswith(f"{prefix}/"):
            scope["path"] = scope["path"].removeprefix(prefix) or "/"
        if scope["method"] == "HEAD":  # Uvicorn, which keeps its own scope, leaves the body out
            scope = {**scope, "method": "GET"}
        scope["body"] = body = Body(receive, headers.get("content-type", ""))
        await self._app(scope, body.receive, send_with_headers)

    def _check_rate(self, address: str) -> None:
        now = time.monotonic()
        spent = max(self._spent.get(address, 0), now) + 1 / REQUESTS_A_SECOND
        if spent - now > REQUESTS_AT_ONCE / REQUESTS_A_SECOND:
            raise Refusal(429, "Too many requests have come from your address. Wait a moment.")
        if len(self._spent) > _MOST_ADDRESSES:
            self._spent.clear()
        self._spent[address] = spent

    def _check_host(self, host: str) -> None:
        """Another site can point a name of its own at this machine, but not a bare number."""
        with contextlib.suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            if "@" not in host and (name in self._names or ipaddress.ip_address(name)):
                return
        raise Refusal(
            400, "This server does not answer to that name. Use the address in your link."
        )

    def _check_origin(self, headers: Headers) -> None:
        origin = headers.get("origin")
        is_ours = origin is None or origin.partition("://")[2] in (
            headers["host"],
            self._url.netloc,
        )
        if not is_ours or headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise Refusal(403, "That request came from another site, so it was not carried out.")
