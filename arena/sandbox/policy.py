"""What a confined bot, or its build, may read and do."""

import contextlib
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.botside.orders import Policy
from arena.entries import packages
from arena.sandbox.calls import call_filter, thread_gate
from arena.system import is_portable

_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /nix/store /etc/ld.so.cache
    /usr/share/zoneinfo /etc/localtime /etc/mime.types
    /dev/urandom /dev/random /dev/zero /proc/cpuinfo /sys/devices/system/cpu
"""
_FOR_A_PROGRAM = "/bin /usr/bin /usr/libexec /usr/local/bin /usr/share"
_FOR_A_BUILD = "/usr/include /usr/local/include /etc/ld.so.conf /etc/ld.so.conf.d"
_PORTABLE = Policy([], [], "", "", 0, is_portable=True)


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
