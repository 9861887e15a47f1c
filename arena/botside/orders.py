"""What the fork server and its children are told as they start. Each order is a line of JSON."""

import json
import os
from typing import Any, NamedTuple

from arena.botside.wire import PrintLimit

# Between the referee and the fork server: a command byte and a process id; back, one number.
FORK, REAP = b"f", b"r"
NUMBER_SIZE = 8
_read_json = json.JSONDecoder().raw_decode  # which touches less of a new process than json.loads


class Policy(NamedTuple):
    """What every confined bot may read, and its compiled filters of system calls, in hex."""

    readable: list[str]
    listable: list[str]
    seccomp: str
    thread_gate: str  # makes it ask before each thread; empty where threads are plentiful
    seccomp_call: int  # the number of the system call, which libc does not wrap
    may_execute: bool = False  # whatever it can read; its filter says whether in a new process
    is_build: bool = False
    is_portable: bool = False  # then none of it is enforced


class ServerSetup(NamedTuple):
    """Every bot inherits this, so it holds nothing secret."""

    games: list[str]
    game_targets: dict[str, str]
    game_files: dict[str, str]  # the source of each, by its name
    site_folders: list[str]
    packages: dict[str, str]  # where each one that is outside the site folders lives
    policy: Policy | None  # None with the sandbox off
    print_limit: PrintLimit
    library: str = ""  # to import beforehand, from the list in `libraries`


class Layout(NamedTuple):
    """Where an entry's files are. An installed bot has none."""

    home: str = ""
    main: str = ""  # relative to `home`
    with_siblings: bool = False
    package: str = ""  # what its author called `home`

    @property
    def main_file(self) -> str:
        return os.path.join(self.home, self.main)


class Program(NamedTuple):
    """What a process is to become, if its bot is not in Python."""

    command: list[str]
    environment: dict[str, str]
    policy: Policy | None
    spare_memory: int  # megabytes that it may map beyond those that it may hold


class Confinement(NamedTuple):
    """One process's own places and memory."""

    scratch: str
    entry: Layout
    memory: int
    has_links: bool = False  # whether any file of its copy is a link to the entry's
    program: Program | None = None


class LoadOrder(NamedTuple):
    """Which code to load, and how it is to play."""

    target: str  # an installed bot's
    seed: int
    move_time: float
    params: str  # as in an Entry
    profiled: bool
    without_house_bots: bool


def as_line(order: object) -> bytes:
    return json.dumps(order).encode() + b"\n"


def read_line(line: bytes) -> Any:
    return _read_json(line.decode())[0]


def read_confinement(line: bytes) -> Confinement:
    scratch, entry, memory, has_links, program = read_line(line)
    if program:
        program = Program(*program)
        program = program._replace(policy=program.policy and Policy(*program.policy))
    return Confinement(scratch, Layout(*entry), memory, has_links, program)


def read_setup(line: bytes) -> ServerSetup:
    setup = ServerSetup(*read_line(line))
    policy, print_limit = setup.policy and Policy(*setup.policy), PrintLimit(*setup.print_limit)
    return setup._replace(policy=policy, print_limit=print_limit)
