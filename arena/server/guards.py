"""What every request passes through before it reaches a route."""

import asyncio
import contextlib
import ipaddress
import socket
import time
from collections.abc import Collection
from urllib.parse import urlsplit

from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.contest.uploads import MEGABYTE, Refusal
from arena.server import limits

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


class Body:
    """A request's body, as it arrives. A route that takes files raises its `limit` first."""

    def __init__(self, receive: Receive, content_type: str) -> None:
        # The form's parser would take the parts that came, and say nothing of the rest.
        boundary = parse_options_header(content_type)[1].get(b"boundary")
        self._closing, self._tail = b"--%s--" % boundary if boundary else b"", b""
        self.limit = limits.LARGEST_FORM
        # Time in which the server had yet to ask for the body does not count against its sender.
        self.arrived_at = time.time()
        self._receive, self._size, self._waited, self._is_whole = receive, 0, 0.0, False

    async def receive(self) -> Message:
        if self._is_whole:  # whoever asks now is listening for a disconnection
            return await self._receive()
        began = time.monotonic()
        try:
            async with asyncio.timeout(limits.SILENCE_SECONDS):
                message = await self._receive()
        except TimeoutError:
            raise Refusal(408, "The request stopped before its end. Send it again.") from None
        self.arrived_at += time.monotonic() - began
        self._size += len(message.get("body", b""))
        self._waited += time.monotonic() - began
        if self._waited > 60 + self._size / limits.SLOWEST_BODY:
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
        spent = max(self._spent.get(address, 0), now) + 1 / limits.REQUESTS_A_SECOND
        if spent - now > limits.REQUESTS_AT_ONCE / limits.REQUESTS_A_SECOND:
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
            400, "This server does not answer to that name. Its organiser can set it with --url."
        )

    def _check_origin(self, headers: Headers) -> None:
        origin = headers.get("origin")
        is_ours = origin is None or origin.partition("://")[2] in (
            headers["host"],
            self._url.netloc,
        )
        if not is_ours or headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise Refusal(403, "That request came from another site, so it was not carried out.")
