"""`arena serve`: checks the sandbox, takes the port, starts the worker and answers requests."""

import asyncio
import contextlib
import fcntl
import resource
import socket
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from arena.contest.contest import SERVER_FOLDER, Contest
from arena.contest.links import SERVED_AT, Holder, link_with, token_of
from arena.contest.opening import open_contest, refresh
from arena.errors import ArenaError
from arena.referee.config import referee_config
from arena.referee.referee import Referee
from arena.server import limits
from arena.server.app import create_app
from arena.server.site import Site
from arena.server.supervisor import Supervisor
from arena.store.folder import InUse, locked
from arena.tournament.execution import ExecutionOptions

_EVERY_ADDRESS = ("0.0.0.0", "::", "")
_GET_INTERFACE_ADDRESS = 0x8915  # Linux's SIOCGIFADDR


@dataclass(frozen=True)
class ServerOptions:
    host: str
    port: int
    url: str | None
    execution: ExecutionOptions
    allow_partial_sandbox: bool


def serve(
    folder: Path, options: ServerOptions, tell: Callable[[str], None], warn: Callable[[str], None]
) -> None:
    with contextlib.ExitStack() as stack:
        contest = stack.enter_context(open_contest(folder, warn))
        _insist_on_sandbox(contest, options, warn)
        (contest.folder / SERVER_FOLDER).mkdir(exist_ok=True, mode=0o700)
        try:
            stack.enter_context(locked(contest.folder / SERVER_FOLDER))
        except InUse:
            address = contest.database.fact(SERVED_AT)
            raise ArenaError(f"This contest is already being served, at {address}.") from None
        listener = stack.enter_context(_listen(options.host, options.port))
        local = _address_of(options.host, listener.getsockname()[1])
        url = options.url or contest.settings.url or local
        contest.database.set_fact(SERVED_AT, url)
        supervisor = Supervisor(contest, options.execution)
        site = stack.enter_context(contextlib.closing(Site(contest, url, supervisor.health)))
        server = uvicorn.Server(
            uvicorn.Config(
                create_app(site, [options.host]),
                http=_Connection,
                ws="none",
                lifespan="off",
                access_log=False,  # since a link's address holds its token
                log_level="error",
                server_header=False,
                limit_concurrency=_most_connections(),
                backlog=limits.MOST_CONNECTIONS,
                timeout_graceful_shutdown=5,
            )
        )
        supervisor.start()
        stack.callback(supervisor.stop)
        tell(f"{contest.settings.name} is at {url}/" + f" (listening at {local})" * (url != local))
        link = link_with(contest, token_of(contest, Holder()), url)
        tell(f"The organiser's link, to keep to yourself: {link}")
        warn("'arena contest links' gives the entrants' links. Ctrl-C stops the server.")
        server.run([listener])


def _insist_on_sandbox(
    contest: Contest, options: ServerOptions, warn: Callable[[str], None]
) -> None:
    settings, lacking = contest.settings, "anything, since arena.toml turns the sandbox off"
    if settings.limits.sandbox != "off":
        auto = replace(settings.limits, sandbox="auto")
        with Referee(referee_config([settings.game], contest.folder, auto, [])) as referee:
            lacking = "; ".join(referee.sandbox.not_enforced)
    if lacking and not options.allow_partial_sandbox:
        raise ArenaError(
            f"A server runs strangers' code, and here Arena does not restrict {lacking}. "
            "The full sandbox needs Linux 5.13 or later, with Landlock and libseccomp. "
            "If you trust every entrant with this machine, add --allow-partial-sandbox."
        )
    if lacking:
        warn(f"Entrants' code runs with your rights: Arena does not restrict {lacking}.")
    contest.requires_sandbox, contest.files_read = not options.allow_partial_sandbox, None
    refresh(contest, warn)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server(
            (host, port), family=family, backlog=limits.MOST_CONNECTIONS
        )
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise ArenaError(
            f"Cannot listen at {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address_of(host: str, port: int) -> str:
    """One that another machine can use, if the server listens for those."""
    if host in _EVERY_ADDRESS:
        host = next(iter(_own_numbers()), socket.gethostname())
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _own_numbers() -> list[str]:
    numbers = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        for _, name in socket.if_nameindex():
            with contextlib.suppress(OSError):
                answer = fcntl.ioctl(
                    probe, _GET_INTERFACE_ADDRESS, struct.pack("256s", name.encode())
                )
                numbers.append(socket.inet_ntoa(answer[20:24]))
    return [number for number in numbers if not number.startswith("127.")]


def _most_connections() -> int:
    """Each may need a file for its upload and three for the database, beside its socket."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 5 * limits.MOST_CONNECTIONS
    with contextlib.suppress(ValueError, OSError):
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return min(limits.MOST_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2)


class _Connection(H11Protocol):
    """Closed if no request's head arrives in time. Uvicorn's own would wait for ever."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._expect_request()

    def on_response_complete(self) -> None:
        self._expect_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        super().connection_lost(exc)

    def _expect_request(self) -> None:
        def close_unless_one_came(last: object = self.cycle) -> None:
            if self.cycle is last:
                self.transport.close()

        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(limits.SILENCE_SECONDS, close_unless_one_came)
