"""A clean Python that forks a process for each bot, far sooner than a new one would start.

The first few times that Python does anything, it fills caches and adapts its code. A forked
process would pay for each page of memory that this changes, which is most of a start.

Every bot inherits its memory, so it is told nothing secret: no seed, no deal, no entry.
"""

import contextlib
import gc
import os
import signal
import site
import socket
import sys
from importlib import import_module
from random import Random
from typing import NoReturn

from arena.botside import confine, dice, libraries, loader, orders, private_copy, stand_ins, wire
from arena.botside.importing import PackageFinder
from arena.botside.serve import Host, capture_output
from arena.games import registry
from arena.games.interface import find_move, is_in_one_file
from arena.games.registry import load_game

_TIMES, _MOVES = 10, 20
_SAMPLE = "import random\n\ndef play(state):\n    return random.choice(state.legal_moves)\n"
_DEEPEST = 30  # folders that are removed without starting a program


def warm_up(games: list[str], scratch: str) -> None:
    sample, main = orders.Layout(scratch, "sample.py"), sys.modules["__main__"]
    with open(sample.main_file, "w") as file:
        file.write(_SAMPLE)
    private_copy.settle(sample)
    for number in range(_TIMES):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        place = orders.read_confinement(orders.as_line(orders.Confinement(scratch, sample, 0)))
        confine.warm_up()
        bot = loader.load(private_copy.move_in(place), "")
        wire.note(libraries=libraries.in_use(scratch))
        dice.seed_all(wire.read_heading(wire.heading("", "", number).encode())[2])
        for game in map(load_game, games):
            if is_in_one_file(game):  # a game in one file may never return from a call
                continue
            with contextlib.suppress(Exception):  # a game's faults are the referee's to report
                state = game.start(game.random_deal(Random(number)))
                for _ in range(_MOVES):
                    state = state.apply(find_move(state.legal_moves, str(bot.play(state))))
    os.chdir(scratch)
    os.rmdir(private_copy.working_folder(sample))
    os.unlink(sample.main_file)
    sys.modules["__main__"] = main
    del sys.modules["bot"]


def main(scratch: str) -> NoReturn:
    """Serve the referee on standard input until it goes, then remove the `scratch` folder."""
    referee = socket.socket(fileno=os.dup(0))
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    children: set[int] = set()
    # We end when the referee does, and by way of the clearing up.
    signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGTERM])
    try:
        with contextlib.suppress(ConnectionError):
            with referee.makefile("rb") as lines:
                line = lines.readline()
            if line.endswith(b"\n"):  # the referee may have gone already
                _settle_in()
                prepare(setup := orders.read_setup(line))
                _do_once_for_all(setup, scratch)
                _serve(referee, setup.policy, children)
    finally:
        for pid in children:
            _reap(pid)
        remove_folder(scratch)
    os._exit(0)


def remove_folder(path: str) -> None:
    """Remove a scratch folder, however deep or locked a bot has left it."""
    try:
        _remove(path, _DEEPEST)
    except OSError:
        import shutil
        import subprocess

        if sys.platform == "win32":  # where a file that is still open cannot be removed
            shutil.rmtree(path, ignore_errors=True)
            return
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, path], stderr=subprocess.DEVNULL, check=False)


def _remove(folder: str, depth: int) -> None:
    with os.scandir(folder) as listing:
        items = list(listing)
    for item in items:
        if depth and item.is_dir(follow_symlinks=False):
            _remove(item.path, depth - 1)
        else:
            os.unlink(item.path)
    os.rmdir(folder)


def _settle_in() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.pop("LD_LIBRARY_PATH", None)
    if (niceness := os.nice(0)) > 0:
        # Linux may share the cores out by session, and then ours must be made as nice as we are.
        with contextlib.suppress(OSError), open("/proc/self/autogroup", "w") as group:
            group.write(str(niceness))


def prepare(setup: orders.ServerSetup) -> None:
    """All that every bot's process needs, before it is told which bot it is."""
    for folder in setup.site_folders:
        if folder not in sys.path:
            site.addsitedir(folder)
    sys.meta_path.insert(0, PackageFinder(setup.packages))
    dice.watch_for_numpy()
    registry.adopt(setup.game_targets, setup.game_files)
    for name in setup.games:
        registry.load_game(name)
    capture_output(setup.print_limit)
    sys.dont_write_bytecode = True
    sys.setswitchinterval(0.001)  # a bot's busy thread delays each answer by this much


def _do_once_for_all(setup: orders.ServerSetup, scratch: str) -> None:
    """A child pays for each page of memory that it changes, so it should find little left to do."""
    if setup.policy:
        stand_ins.install(scratch)
    if setup.library:
        libraries.import_for_bots(setup.library, is_confined=bool(setup.policy))

    import_module("arena.botside.solving")
    warm_up(setup.games, scratch)
    gc.freeze()  # or each child's first collection would copy every page


def _serve(referee: socket.socket, policy: orders.Policy | None, children: set[int]) -> None:
    result = 0
    while True:
        referee.sendall(result.to_bytes(orders.NUMBER_SIZE, signed=True))
        request, pipes, _, _ = socket.recv_fds(referee, 1 + orders.NUMBER_SIZE, 5)
        if not request:
            return
        if request[:1] == orders.REAP:
            pid = int.from_bytes(request[1:])
            result = _reap(pid)
            children.remove(pid)
            continue
        result = os.fork()
        if not result:
            _become_bot(referee.fileno(), pipes, bool(request[-1]), policy)
        children.add(result)
        for pipe in pipes:
            os.close(pipe)


def _become_bot(
    referee: int, pipes: list[int], has_rules: bool, policy: orders.Policy | None
) -> NoReturn:
    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        os.close(referee)
        os.setpgid(0, 0)
        confine.die_with_parent()
        rules = pipes.pop() if has_rules else None
        questions, answers, output, *gate = pipes
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        os.set_inheritable(questions, False)
        os.set_inheritable(answers, False)
        line = b""
        while not line.endswith(b"\n"):
            line += os.read(questions, 8192) or b"\n"
        place = orders.read_confinement(line)
        program, copy = place.program, private_copy.move_in(place)
        confine.limit_memory(place.memory + (program.spare_memory if program else 0))
        not_enforced = []
        if policy and gate:
            not_enforced += confine.gate_threads(policy, *gate)
        if policy:
            not_enforced += confine.confine((program and program.policy) or policy, rules)
        os.write(answers, orders.as_line(not_enforced))
        if program:
            _become_program(program, questions, answers)
        Host(questions, answers, copy).live()
    finally:
        os._exit(wire.CONNECTION_LOST)


def _become_program(program: orders.Program, questions: int, answers: int) -> NoReturn:
    os.read(questions, 1)  # until the referee is watching, and has read all that we said
    os.dup2(questions, 0)
    os.dup2(answers, 1)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
    try:
        os.execve(program.command[0], program.command, os.environ | program.environment)
    except OSError as error:
        name = os.path.basename(program.command[0])
        os.write(2, f"{name} cannot be started: {error.strerror}\n".encode("utf-8", "replace"))
    os._exit(127)


def _reap(pid: int) -> int:
    """End a bot, with anything that it started while unconfined, and return its exit status."""
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
