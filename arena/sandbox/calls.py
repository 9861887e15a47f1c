"""Which system calls a confined process may make, as compiled seccomp filters."""

import contextlib
import errno
import os
import socket
import tempfile
from functools import cache
from typing import Any, Literal

from arena.botside.confine import OWN_PID

Kind = Literal["python", "program", "build"]

# Calls that touch only the process itself, or files that Landlock guards.
_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 lseek close close_range
    dup dup2 dup3 pipe pipe2 sendfile flock fsync fdatasync ftruncate fadvise64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise msync mincore membarrier
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack alarm setitimer getitimer pause restart_syscall exit exit_group
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname
    getpid gettid getppid getuid geteuid getgid getegid getgroups
    getrandom getrusage getrlimit sysinfo uname
"""
_CLONE_THREAD = 0x10000 | 0x400 | 0x100  # a thread that shares the descriptors and the memory
# F_DUPFD to F_SETLKW, and F_DUPFD_CLOEXEC. Not F_SETOWN, which could signal another process.
_FCNTL_COMMANDS = (*range(8), 1030)
_IOCTL_COMMANDS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # isatty and descriptor flags
# With no way to start a process, `execve` only replaces this one, and keeps its confinement.
_CALLS_FOR_A_PROGRAM = """
    execve capget getresuid getresgid getpgrp getpriority sched_getparam sched_getscheduler
    epoll_pwait2 eventfd
"""
_THREAD_NAMES = (15, 16)  # prctl's PR_SET_NAME and PR_GET_NAME
# Not `setsid` or `setpgid`, so that one signal to its group ends all of a build.
_CALLS_FOR_A_BUILD = "fork vfork wait4 waitid setrlimit fallocate copy_file_range recvmsg"
# Landlock does not guard these. A build is told that they worked, and they do nothing.
_PRETENDED = "chmod fchmod fchmodat utime utimes utimensat futimesat"
_NEW_NAMESPACES_OR_PARENT = 0x7E02_8080


@cache
def call_filter(kind: Kind) -> bytes:
    """The compiled filter, or nothing where libseccomp is missing."""
    try:
        import pyseccomp as seccomp

        rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    except (ImportError, OSError, RuntimeError):
        return b""

    # As a tree, which the kernel takes in several times sooner than a list.
    with contextlib.suppress(OSError, AttributeError):  # libseccomp before 2.5
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def where(argument: int, value: int, mask: int = 2**32 - 1) -> object:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    def allow(call: str, *checks: object) -> None:
        # -1 is a call newer than this libseccomp. It stays denied.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) != -1:
            rules.add_rule(seccomp.ALLOW, call, *checks)

    for call in _ALLOWED.split():
        allow(call)
    if kind != "python":
        for call in _CALLS_FOR_A_PROGRAM.split():
            allow(call)
        for command in _THREAD_NAMES:
            allow("prctl", where(0, command))
    if kind == "build":
        for call in _CALLS_FOR_A_BUILD.split():
            allow(call)
        allow("clone", where(0, 0, _NEW_NAMESPACES_OR_PARENT))
        allow("socketpair", where(0, socket.AF_UNIX), where(1, socket.SOCK_SEQPACKET, 0xF))
        for call in _PRETENDED.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) != -1:
                rules.add_rule(seccomp.ERRNO(0), call)
    for call, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file opened only for reading be truncated.
        allow(call, where(flags, 0, os.O_TRUNC))
        allow(call, where(flags, os.O_WRONLY, os.O_ACCMODE))
        allow(call, where(flags, os.O_RDWR, os.O_ACCMODE))
    for command in _FCNTL_COMMANDS:
        allow("fcntl", where(1, command))
    for command in _IOCTL_COMMANDS:
        allow("ioctl", where(1, command))
    allow("clone", where(0, _CLONE_THREAD, _CLONE_THREAD))
    allow("kill", where(0, OWN_PID))
    allow("tgkill", where(0, OWN_PID))
    allow("prlimit64", where(0, 0))
    # asyncio wakes itself through a connected pair of streams, which can reach nothing else.
    allow("socketpair", where(0, socket.AF_UNIX), where(1, socket.SOCK_STREAM, 0xF))
    # clone3 hides its flags from the filter. Told that it does not exist, libc uses clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), 435)
    # shutil.copy2 passes over extended attributes only where the disk has none.
    for call in ("listxattr", "llistxattr", "flistxattr"):
        rules.add_rule(seccomp.ERRNO(errno.ENOTSUP), call)
    return _compiled(rules)


def thread_gate() -> tuple[bytes, int]:
    """A filter that refers each new thread to the referee, and the call that installs it."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    try:
        rules.add_rule(seccomp.NOTIFY, "clone")
    except OSError:  # libseccomp before 2.5
        return b"", 0
    return _compiled(rules), seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")


def _compiled(rules: Any) -> bytes:
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
