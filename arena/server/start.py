"""`arena serve`: checks the sandbox, takes the port, and keeps the worker and the site going."""

import contextlib
import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import uvicorn

from arena.contest.contest import SERVER_FOLDER, Contest
from arena.contest.opening import open_contest, refresh
from arena.contest.people.links import Holder, address_of_server, links_for, note_served_at
from arena.errors import ArenaError
from arena.games.interface import traits_of
from arena.games.registry import load_game
from arena.play.execution import ExecutionOptions
from arena.referee.config import referee_config
from arena.referee.game_check import check_for_a_site
from arena.referee.referee import Referee
from arena.server import guards
from arena.server.app import create_app
from arena.server.guards import Connection, most_connections
from arena.server.visit import Site
from arena.system import InUse, locked

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from arena.server.worker import main; main()"
_PAUSE, _SILENCE = 2, 15  # seconds
_SWITCH_SECONDS = 0.0005  # a thread waits this long for Python's lock, after each row that it reads
_EVERY_ADDRESS = ("0.0.0.0", "::", "")
_GET_INTERFACE_ADDRESS = 0x8915  # Linux's SIOCGIFADDR


class Supervisor:
    def __init__(self, contest: Contest, execution: ExecutionOptions) -> None:
        order = (
            str(contest.folder),
            execution.workers,
            execution.scheduler,
            contest.requires_sandbox,
        )
        self._order = json.dumps(order).encode() + b"\n"
        self._workers = execution.workers
        self._stopping, self._lock = threading.Event(), threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._report: dict[str, Any] = {}
        self._heard_at, self._restarts = time.monotonic(), 0
        self._thread = threading.Thread(target=self._keep_running, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._stopping.set()
            if self._process:
                self._process.kill()
        self._thread.join(5)

    def health(self) -> dict[str, Any]:
        idle = dict.fromkeys(("checking", "referees", "ladder", "final", "stalled", "warning"), 0)
        is_alive = time.monotonic() < self._heard_at + _SILENCE
        return (
            idle
            | self._report
            | {"alive": is_alive, "restarts": self._restarts, "workers": self._workers}
        )

    def _keep_running(self) -> None:
        command = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c", _PROGRAM]
        while True:
            with self._lock:
                if self._stopping.is_set():
                    return
                # In a group of its own, since Ctrl-C is for the server to act on.
                self._process = process = subprocess.Popen(
                    [*command, *filter(None, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    process_group=0,
                )
            with contextlib.suppress(BrokenPipeError), process:
                assert process.stdin and process.stdout
                process.stdin.write(self._order)
                process.stdin.flush()
                for line in process.stdout:
                    with contextlib.suppress(ValueError):
                        self._report, self._heard_at = json.loads(line), time.monotonic()
            self._report, self._restarts = {}, self._restarts + 1
            self._stopping.wait(_PAUSE)


def serve(
    folder: Path,
    host: str,
    port: int,
    url: str | None,
    execution: ExecutionOptions,
    allow_partial_sandbox: bool,
    tell: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    with contextlib.ExitStack() as stack:
        contest = stack.enter_context(open_contest(folder, warn))
        _insist_on_sandbox(contest, allow_partial_sandbox, warn)
        if traits_of(game := load_game(contest.settings.game)).secrets:
            check_for_a_site(game)  # which may have been edited while nothing was serving it
        (contest.folder / SERVER_FOLDER).mkdir(exist_ok=True, mode=0o700)
        try:
            stack.enter_context(locked(contest.folder / SERVER_FOLDER))
        except InUse:
            address = address_of_server(contest)
            raise ArenaError(f"This contest is already being served, at {address}.") from None
        listener = stack.enter_context(_listen(host, port))
        local = _address_of(host, listener.getsockname()[1])
        url = url or contest.settings.url or local
        note_served_at(contest, url)
        supervisor = Supervisor(contest, execution)
        site = stack.enter_context(contextlib.closing(Site(contest, url, supervisor.health)))
        server = uvicorn.Server(
            uvicorn.Config(
                create_app(site, [host]),
                http=Connection,
                ws="none",
                lifespan="off",
                access_log=False,  # since a link's address holds its token
                log_level="error",
                server_header=False,
                limit_concurrency=most_connections(),
                backlog=guards.MOST_CONNECTIONS,
                timeout_graceful_shutdown=5,
            )
        )
        supervisor.start()
        stack.callback(supervisor.stop)
        tell(f"{contest.settings.name} is at {url}/" + f" (listening at {local})" * (url != local))
        [own] = links_for(contest, [Holder()], url)
        tell(f"The organiser's link, to keep to yourself: {own.link}")
        warn("'arena contest links' gives the entrants' links. Ctrl-C stops the server.")
        sys.setswitchinterval(_SWITCH_SECONDS)
        server.run([listener])


def _insist_on_sandbox(contest: Contest, may_be_partial: bool, warn: Callable[[str], None]) -> None:
    settings, lacking = contest.settings, "anything, since arena.toml turns the sandbox off"
    if settings.limits.sandbox != "off":
        auto = replace(settings.limits, sandbox="auto")
        with Referee(referee_config([settings.game], contest.folder, auto, [])) as referee:
            lacking = "; ".join(referee.sandbox.not_enforced)
    if lacking and not may_be_partial:
        raise ArenaError(
            f"A server runs strangers' code, and here Arena does not restrict {lacking}. "
            "The full sandbox needs Linux 5.13 or later, with Landlock and libseccomp. "
            "If you trust every entrant with this machine, add --allow-partial-sandbox."
        )
    if lacking:
        warn(f"Entrants' code runs with your rights: Arena does not restrict {lacking}.")
    contest.requires_sandbox, contest.files_read = not may_be_partial, {}
    refresh(contest, warn)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server(
            (host, port), family=family, backlog=guards.MOST_CONNECTIONS
        )
    except (OSError, UnicodeError, TypeError) as error:
        number = getattr(error, "errno", None) or 0  # it is negative for an unknown name
        cause = os.strerror(number) if number > 0 else "there is no such address"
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
