"""A Job Object: Windows's way to limit a family of processes, time it, and end it."""

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
import subprocess
from ctypes import wintypes
from typing import Any

import psutil

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE
# From winnt.h.
_ACCOUNTING, _EXTENDED_LIMITS = 1, 9
_LIMIT_JOB_MEMORY, _NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x200, 0x400, 0x2000
_SUSPENDED = 0x4
KILLED_STATUS = 0x4152_454E  # the exit status of a process that we have ended


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with the two structures at its start spelled out."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("input_and_output", ctypes.c_uint64 * 6),
        ("process_memory", ctypes.c_size_t),
        ("job_memory", ctypes.c_size_t),
        ("peaks", ctypes.c_size_t * 2),
    )


class JobObject:
    """Its processes end when it is closed, as it is however its owner ends."""

    def __init__(self, command: list[str], megabytes: int | None, **options: Any) -> None:
        """The process is in the job before it runs, so nothing that it starts can be outside."""
        self._handle = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        limits = _Limits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
        if megabytes:
            limits.flags |= _LIMIT_JOB_MEMORY
            limits.job_memory = megabytes * 2**20
        pointer, size = ctypes.byref(limits), ctypes.sizeof(limits)
        _checked(_kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, pointer, size))
        # In a group of its own, which Ctrl-C does not reach.
        flags = _SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        self.process = subprocess.Popen(command, creationflags=flags, **options)
        try:
            process = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, self.process.pid)
            try:
                _checked(_kernel.AssignProcessToJobObject(self._handle, wintypes.HANDLE(process)))
            finally:
                _winapi.CloseHandle(process)
            psutil.Process(self.process.pid).resume()
        except BaseException:
            self.process.kill()
            raise

    def cpu_nanoseconds(self) -> int:
        """Of all its processes. Windows counts in ticks of up to a sixty-fourth of a second."""
        figures = (ctypes.c_int64 * 6)()  # JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
        size = ctypes.sizeof(figures)
        _checked(_kernel.QueryInformationJobObject(self._handle, _ACCOUNTING, figures, size, None))
        return 100 * int(figures[0] + figures[1])

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._handle, KILLED_STATUS)

    def close(self) -> int:
        """Returns the first process's exit status."""
        self.kill()
        status = self.process.wait()
        _kernel.CloseHandle(self._handle)
        self._handle = wintypes.HANDLE()
        return status


def _checked(result: int) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
