"""A process that runs one build, confined, and ends all of it at a limit or if its parent goes.

It reads an order from standard input, and writes how the build ended, with what it printed.
"""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import time
from typing import NamedTuple, NoReturn

from arena.botside import confine
from arena.botside.orders import Policy, as_line
from arena.sandbox.backend import SandboxLost, reading
from arena.sandbox.machine import ScratchMeter

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import main; main()"
CPU_SECONDS, WALL_SECONDS = 120, 600
MEGABYTES, MOST_TASKS, MOST_PRINTED = 2048, 200, 2**16
_DISK_SHARES = 6  # times a bot's scratch space; Go compiles its library there
_LOOK_EVERY = 0.02


class BuildOrder(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    folder: str  # all that it may write to; it works in `src`, within that
    policy: Policy | None
    within: str = ""  # or else in this folder of `src`


def supervise(order: BuildOrder) -> tuple[int, str, str]:
    """The build's exit status, any limit that it broke, and what it printed."""
    # Its standard input closes when we go, however we go, and it then ends the build.
    with subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-c", _PROGRAM, *filter(None, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as supervisor:
        assert supervisor.stdin and supervisor.stdout
        supervisor.stdin.write(as_line(order))
        supervisor.stdin.flush()
        answer = supervisor.stdout.read()
    if not answer:
        raise SandboxLost("a build's supervisor died")
    status, problem, printed = json.loads(answer)
    return status, problem, printed


def main() -> None:
    order = BuildOrder(*json.loads(sys.stdin.readline()))
    order = order._replace(policy=order.policy and Policy(*order.policy))
    meter, (output, their_output) = ScratchMeter(order.folder), os.pipe()
    if not (leader := os.fork()):
        _become_build(order, their_output)
    os.close(their_output)
    with contextlib.suppress(OSError):
        os.setpgid(leader, leader)  # as it does itself, whichever of us is first
    try:
        printed, problem = _watch(leader, output, meter)
    finally:
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(leader, 0)[1])
    print(json.dumps([status, problem, printed.decode("utf-8", "replace")]))


def _become_build(order: BuildOrder, output: int) -> NoReturn:
    try:
        os.setpgid(0, 0)  # which its filter of calls then keeps every child in
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.chdir(os.path.join(order.folder, "src", order.within))
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        confine.limit_memory(2 * MEGABYTES)
        if order.policy:
            confine.confine(order.policy, confine.file_rules(order.policy, order.folder, ""))
        os.execve(order.command[0], order.command, order.environment)
    except OSError as error:
        os.write(2, f"error: the build cannot be started: {error.strerror}\n".encode())
    finally:
        os._exit(127)


def _watch(leader: int, output: int, meter: ScratchMeter) -> tuple[bytes, str]:
    """Until the build ends. Gives what it printed, and any limit that it broke."""
    printed, began, looked, sources = b"", time.monotonic(), 0.0, [0, output]
    while True:
        has_ended = _has_ended(leader)
        ready = select.select(sources, [], [], 0 if has_ended else _LOOK_EVERY / 4)[0]
        if 0 in ready:
            sys.exit()
        if ready:
            printed += (data := os.read(output, MOST_PRINTED))
            sources = sources if data else [0]
        if len(printed) > 16 * MOST_PRINTED:
            return printed[:MOST_PRINTED], "it printed too much"
        if has_ended and not ready:
            return printed[:MOST_PRINTED], _past_the_disk(meter)
        if time.monotonic() > looked + _LOOK_EVERY:
            problem = _past_a_limit(leader, time.monotonic() - began) or _past_the_disk(meter)
            if problem:
                return printed[:MOST_PRINTED], problem
            looked = time.monotonic()


def _has_ended(pid: int) -> bool:
    """Without reaping it, which would free its group's id for another's use."""
    if sys.platform == "linux":
        return bool(os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))
    return bool(reading(pid, "status") == "zombie")


def _past_the_disk(meter: ScratchMeter) -> str:
    most = _DISK_SHARES * confine.SCRATCH_LIMIT >> 20
    return f"it wrote more than {most} MB, or too many files" * meter.is_past(_DISK_SHARES)


def _past_a_limit(group: int, elapsed: float) -> str:
    ticks = pages = tasks = 0
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        with contextlib.suppress(OSError):
            if os.getpgid(int(name)) == group:
                with open(f"/proc/{name}/stat", "rb", buffering=0) as file:
                    fields = file.read(2048).rpartition(b")")[2].split()
                ticks += sum(map(int, fields[11:15]))  # with the children that it has waited for
                tasks, pages = tasks + int(fields[17]), pages + int(fields[21])
    if ticks > CPU_SECONDS * os.sysconf("SC_CLK_TCK") or elapsed > WALL_SECONDS:
        return f"it took more than {CPU_SECONDS} s"
    if pages * os.sysconf("SC_PAGE_SIZE") > MEGABYTES * 2**20:
        return f"it needed more than {MEGABYTES} MB of memory"
    return f"it started more than {MOST_TASKS} processes and threads" * (tasks > MOST_TASKS)
