"""The referee's side of the fork server, which forks and reaps the bots' processes."""

import os
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import arena
from arena import compiled_core
from arena.botside import orders
from arena.botside.fork_server import remove_folder
from arena.sandbox.backend import SandboxLost
from arena.system import own_python

# Arena's own folder is on the path only while the package is found: it may hold a `random.py`.
_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import arena; del sys.path[0]; "
    "from {} import main; main(sys.argv.pop())"
)
_AROUND_ARENA = str(Path(arena.__file__).parent.parent)
_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",  # C's stdout too, whose buffer a killed process would never write
    "PYTHONHASHSEED": "0",  # so that sets of text iterate alike in every process
    "MALLOC_ARENA_MAX": "1",  # or each thread would take 64 MB of the memory limit
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


# What Python itself needs of our environment, in order to start.
_NEEDED = ("SYSTEMROOT", "PATH") if os.name == "nt" else ("LD_LIBRARY_PATH",)


def clean_python(module: str, scratch: str) -> tuple[list[str], dict[str, str]]:
    """The command that runs this module's `main`, and an environment with nothing of the user's."""
    python, for_it = own_python()
    needed = {name: os.environ[name] for name in _NEEDED if name in os.environ}
    command = [python, "-P", "-c", _PROGRAM.format(module), scratch, _AROUND_ARENA]
    same_core = {} if arena.compiled else {compiled_core.VARIABLE: "1"}
    return command, _ENVIRONMENT | needed | for_it | same_core


class ForkServer:
    def __init__(self, setup: orders.ServerSetup) -> None:
        self.scratch = os.path.realpath(tempfile.mkdtemp(prefix="arena-scratch-"))
        self._socket, far_end = socket.socketpair()
        command, environment = clean_python("arena.botside.fork_server", self.scratch)
        with far_end:
            self._server = subprocess.Popen(
                command,
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL if setup.library else None,  # it may fail, or warn
                cwd=self.scratch,
                env=environment,
                start_new_session=True,
            )
        self.pid = self._server.pid
        try:
            self._request(orders.as_line(setup))
        except BaseException:
            self._server.kill()
            self.close()
            raise

    def fork(self, pipes: Sequence[int], file_rules: int | None) -> int:
        """Start a process on these pipes: questions, answers, output and any for a thread gate."""
        rules = [] if file_rules is None else [file_rules]
        return self._request(
            orders.FORK + len(rules).to_bytes(orders.NUMBER_SIZE), [*pipes, *rules]
        )

    def reap(self, pid: int) -> int:
        """End a process and return its exit status. Until then its id cannot be reused."""
        return self._request(orders.REAP + pid.to_bytes(orders.NUMBER_SIZE))

    def close(self) -> None:
        self._socket.close()
        if self._server.wait():  # it may have been killed before it could clear up
            remove_folder(self.scratch)

    def _request(self, request: bytes, pipes: Sequence[int] = ()) -> int:
        try:
            if pipes:
                socket.send_fds(self._socket, [request], pipes)
            else:
                self._socket.sendall(request)
            reply = self._socket.recv(orders.NUMBER_SIZE, socket.MSG_WAITALL)
        except ConnectionError:
            reply = b""
        if not reply:
            raise SandboxLost("the fork server died, and every bot with it")
        return int.from_bytes(reply, signed=True)
