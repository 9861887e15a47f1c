"""Tells a network folder, where SQLite's WAL cannot share its memory, from a local one."""

import re
import sys
from pathlib import Path

# FUSE may be anything, and virtual machines' shared folders have the same trouble.
_SHARED = re.compile(
    r"nfs|cifs|smb|afp|afs|openafs|coda|ncp|9p|v9fs|drvfs|ceph|gluster|lustre|gpfs|beegfs|panfs"
    r"|ocfs|gfs|webdav|davfs|vboxsf|vmhgfs|prl_fs|virtiofs|(mac|osx)?fuse(?!blk)"
)
_REMOTE = 4  # Windows's DRIVE_REMOTE


def is_network_folder(folder: Path) -> bool:
    if sys.platform == "win32":  # where a share names the kind of the server's own disk
        import ctypes

        drives = {
            path.drive.removeprefix("\\\\?\\") for path in (folder.absolute(), folder.resolve())
        }
        kind_of = ctypes.windll.kernel32.GetDriveTypeW
        return any(not drive.endswith(":") or kind_of(f"{drive}\\") == _REMOTE for drive in drives)
    place = folder.resolve()
    # Of those that hold it, the last to be mounted hides the rest.
    kinds = [kind for point, kind in _mounts() if place.is_relative_to(point)]
    return bool(kinds and _SHARED.match(kinds[-1]))


def _mounts() -> list[tuple[str, str]]:
    """Each mount point and its kind of file system, the shallowest first."""
    if sys.platform == "linux":
        try:
            table = Path("/proc/self/mounts").read_text("utf-8", "surrogateescape")
        except OSError:
            return []
        lines = [line.split(" ") for line in table.split("\n") if line]
        mounts = [(_unescaped(point), kind) for _, point, kind, *_ in lines]
    else:
        import psutil

        mounts = [(each.mountpoint, each.fstype) for each in psutil.disk_partitions(all=True)]
    return sorted(mounts, key=lambda mount: len(mount[0]))


def _unescaped(point: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), point)
