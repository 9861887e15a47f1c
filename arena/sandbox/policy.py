"""What a confined bot, or its build, may read, and which system calls it may make."""

import contextlib
import errno
import os
import socket
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from arena.botside.confine import OWN_PID
from arena.botside.orders import Policy
from arena.entries import packages
from arena.system import is_portable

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
_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /nix/store /etc/ld.so.cache
    /usr/share/zoneinfo /etc/localtime /etc/mime.types
    /dev/urandom /dev/random /dev/zero /proc/cpuinfo /sys/devices/system/cpu
"""
_FOR_A_PROGRAM = "/bin /usr/bin /usr/libexec /usr/local/bin /usr/share"
_FOR_A_BUILD = "/usr/include /usr/local/include /etc/ld.so.conf /etc/ld.so.conf.d"
_PORTABLE = Policy([], [], "", "", 0, is_portable=True)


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


def sandbox_policy(private: Sequence[Path], *, gate_threads: bool) -> Policy:
    """The policy for `arena.botside.confine`. No grant reaches into a `private` folder."""
    if is_portable():
        return _PORTABLE
    program = call_filter("python")
    gate, call = thread_gate() if program and gate_threads else (b"", 0)
    return Policy(*_grants(_for_python(), private), program.hex(), gate.hex(), call)


def program_policy(toolchain: Sequence[str], private: Sequence[Path], *, builds: bool) -> Policy:
    """For a bot in another language, or for its build. Either may be a Python script."""
    if is_portable():
        return _PORTABLE._replace(is_build=builds)
    wanted = [*_for_python(), *_FOR_A_PROGRAM.split(), *_FOR_A_BUILD.split() * builds, *toolchain]
    calls = call_filter("build" if builds else "program").hex()
    return Policy(*_grants(wanted, private), calls, "", 0, may_execute=True, is_build=builds)


def _for_python() -> list[str]:
    wanted = [
        *_SYSTEM.split(),
        os.path.join(sys.base_prefix, "lib"),
        sysconfig.get_path("stdlib"),
        os.path.join(sys.base_exec_prefix, sys.platlibdir),
        *(sysconfig.get_config_var("TZPATH") or "").split(os.pathsep),  # conda has its own zones
        *packages.site_folders(),
    ]
    homes = packages.outside_packages().values()
    for home in homes:
        wanted += [home, home + ".libs"]
    for folder in {Path(home).parent for home in homes}:
        wanted += _shared_libraries(folder)
    return wanted


def _grants(wanted: Sequence[str], private: Sequence[Path]) -> tuple[list[str], list[str]]:
    """What may be read, and the folders that may only be listed."""
    roots = {Path(path).resolve() for path in wanted if os.path.exists(path)}
    hidden = [folder.resolve() for folder in private if folder.exists()]
    grants = {grant for root in roots for grant in _around(root, hidden)}
    whole = {path for path, is_whole in grants if is_whole}
    return (
        sorted(str(path) for path in whole if whole.isdisjoint(path.parents)),
        sorted(str(path) for path, is_whole in grants if not is_whole),
    )


def _shared_libraries(folder: Path) -> set[str]:
    """The `.libs` folders that wheels put here. PIL's is `pillow.libs`, so a name is no guide."""
    tops = set()
    for record in folder.glob("*.dist-info/RECORD"):
        with contextlib.suppress(OSError):
            tops |= {line.partition(b"/")[0] for line in record.read_bytes().splitlines()}
    return {str(folder / os.fsdecode(top)) for top in tops if top.endswith(b".libs")}


def _around(root: Path, hidden: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    """Landlock can only grant, so a folder that holds a hidden one is granted piece by piece."""
    if not any(folder.is_relative_to(root) for folder in hidden):
        yield root, True
    elif root not in hidden:
        yield root, False
        for child in root.iterdir():
            if not child.is_symlink():
                yield from _around(child, hidden)
