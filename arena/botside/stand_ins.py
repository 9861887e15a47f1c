"""Lets ordinary Python do without calls that the sandbox refuses. It still refuses them."""

import errno
import functools
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace
from typing import Any

Adjustment = Callable[[ModuleType], None]


def after_import(name: str, adjust: Adjustment) -> None:
    sys.meta_path.insert(0, _AdjustingFinder(name, adjust))


class _AdjustingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, adjust: Adjustment) -> None:
        super().__init__(name, path)
        self._adjust = adjust

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._adjust(module)


class _AdjustingFinder:
    def __init__(self, name: str, adjust: Adjustment) -> None:
        self._name, self._adjust = name, adjust

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._name else None
        if spec and spec.origin:
            spec.loader = _AdjustingLoader(name, spec.origin, self._adjust)
        return spec


def install(scratch: str) -> None:
    """In the fork server, whose `scratch` holds every bot's own folder."""
    # shutil.copy and shelve set a file's mode or dates, but do not depend on them.
    for name in ("chmod", "utime"):
        setattr(os, name, _optional_within(scratch, getattr(os, name)))
    for name in ("rename", "replace"):
        setattr(os, name, _copying_within(scratch, getattr(os, name)))
    after_import("multiprocessing.pool", _use_thread_locks)


def _optional_within(scratch: str, change: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(change)
    def attempt(path: Any, *arguments: Any, **options: Any) -> None:
        try:
            change(path, *arguments, **options)
        except PermissionError as error:
            if error.errno != errno.EPERM or not _is_within(scratch, path):
                raise
            os.stat(path)  # Path.touch makes the file only on hearing that it is missing

    return attempt


def _copying_within(scratch: str, rename: Callable[..., None]) -> Callable[..., None]:
    """Before Linux 5.19, Landlock lets nothing move to another folder, as if to another disk."""

    @functools.wraps(rename)
    def attempt(src: Any, dst: Any, **options: Any) -> None:  # named as in `os`
        try:
            rename(src, dst, **options)
        except OSError as error:
            is_own = not options and _is_within(scratch, src) and _is_within(scratch, dst)
            if error.errno != errno.EXDEV or not is_own:
                raise
        else:
            return
        import shutil

        source, target = os.fsdecode(src), os.fsdecode(dst)
        is_folder = os.path.isdir(source)
        remove = shutil.rmtree if is_folder else os.unlink
        # By way of the target's folder, so that the system still decides what may be replaced.
        beside = os.path.join(os.path.dirname(target.rstrip(os.sep)), os.urandom(8).hex())
        (shutil.copytree if is_folder else shutil.copyfile)(source, beside)
        try:
            rename(beside, target)
        except OSError:
            remove(beside)
            raise
        remove(source)

    return attempt


def _is_within(scratch: str, path: Any) -> bool:
    if isinstance(path, int):
        return False
    folder, name = os.path.split(os.path.abspath(os.fsdecode(path)))
    return os.path.join(os.path.realpath(folder), name, "").startswith(scratch + os.sep)


def _use_thread_locks(pool: ModuleType) -> None:
    """A ThreadPool asks for locks that processes could share, and those live in /dev/shm."""
    import threading

    def simple_queue() -> object:
        from multiprocessing.queues import SimpleQueue

        return SimpleQueue(ctx=context)

    def start(
        self: object, processes: Any = None, initializer: Any = None, initargs: Any = ()
    ) -> None:
        pool.Pool.__init__(self, processes, initializer, initargs, context=context)

    context: Any = SimpleNamespace(Lock=threading.Lock, SimpleQueue=simple_queue)
    pool.ThreadPool.__init__ = start
