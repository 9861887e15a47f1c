"""Lists what a zip or a tar holds, without unpacking it."""

import contextlib
import gzip
import stat
import struct
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple, cast
from unicodedata import normalize

from arena.entries.files import DEEPEST, TOO_DEEP, BadEntry

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
# What the standard library raises at garbled archives.
UNREADABLE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error, EOFError, NotImplementedError,
    ValueError, OverflowError, RecursionError, LookupError,
)  # fmt: skip
_LARGEST_HEADER = 2**20
_COST_OF_A_MEMBER = 4096  # in bytes' worth of work, so that endless empty ones are stopped too
_UNICODE_PATH = 0x7075  # the extra field in which many Windows programs keep the real name
_MARKED_AS_UTF_8 = 0x800
_WINDOWS = "cp850"  # its code page in Western Europe, in which any bytes can be read
_WRAPPERS = 4  # folders around an entry; its own depth is checked once it is found
Spend = Callable[[int], None]


class Packed(NamedTuple):
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]] | None  # None for a folder
    problem: str = ""  # why it cannot be unpacked
    modified: float = 0


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVES)


@contextlib.contextmanager
def members_of(file: IO[bytes], name: str, spend: Spend) -> Iterator[list[Packed]]:
    """`spend` hears of the work done in listing, and raises BadEntry to stop it."""
    is_zip = name.lower().endswith(".zip")
    try:
        if is_zip:
            with zipfile.ZipFile(file, metadata_encoding=_WINDOWS) as zipped:
                spend(_COST_OF_A_MEMBER * len(zipped.infolist()))
                yield [_zip_member(zipped, info) for info in zipped.infolist()]
        else:
            compressed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            stream = _Metered(gzip.GzipFile(fileobj=file) if compressed else file, spend)
            with tarfile.open(fileobj=cast(Any, stream), mode="r:", encoding="utf-8") as tar:
                yield [_tar_member(tar, info, spend) for info in tar]
    except (*UNREADABLE, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, 22):  # 22 is a seek gone wild
            raise
        kind = "zip" if is_zip else "tar file"
        raise BadEntry(f"it is not a readable {kind} ({error}); pack it again") from None


class _Metered:
    """A tar has no index, so even passing over a member means inflating it."""

    def __init__(self, stream: Any, spend: Spend) -> None:
        self._stream, self._spend, self.tell = stream, spend, stream.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LARGEST_HEADER:
            raise ValueError("a header is too large")
        self._spend(size)
        return bytes(self._stream.read(size))

    def seek(self, position: int) -> None:
        self._spend(position - self.tell() if position >= self.tell() else max(position, 0))
        self._stream.seek(position)

    def seekable(self) -> bool:
        return True


def _tar_member(tar: tarfile.TarFile, info: tarfile.TarInfo, spend: Spend) -> Packed:
    spend(_COST_OF_A_MEMBER)
    if info.size < 0:
        raise ValueError("a size is negative")
    opener = cast(Callable[[], IO[bytes]], partial(tar.extractfile, info))
    if info.isdir():
        return _member(info.name, 0, None, "", info.mtime)
    if info.issym() or info.islnk():
        return _member(info.name, 0, opener, "is a link; pack the file itself", info.mtime)
    problem = "" if info.isfile() and not info.issparse() else "is no ordinary file; remove it"
    return _member(info.name, info.size, opener, problem, info.mtime)


def _zip_member(zipped: zipfile.ZipFile, info: zipfile.ZipInfo) -> Packed:
    name, problem = _zip_name(info), ""
    if stat.S_ISLNK(info.external_attr >> 16):
        problem = "is a link; zip the file itself"
    elif info.flag_bits & 1:
        problem = "needs a password; zip it again without one"
    # The other methods inflate a whole block at once, whatever size is declared.
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        problem = "has an unusual compression; zip it again the ordinary way"
    opener = None if name.endswith(("/", "\\")) else partial(zipped.open, info)
    modified = time.mktime((*info.date_time, 0, 0, -1))
    return _member(name, info.file_size if opener else 0, opener, problem, modified)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """UTF-8 if it is valid as that, since macOS and Linux do not mark it, and else Windows's."""
    if info.flag_bits & _MARKED_AS_UTF_8:
        return info.filename
    raw, extra = info.orig_filename.encode(_WINDOWS), info.extra
    while len(extra) >= 4:  # zipfile does this itself from Python 3.12
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and extra[5:9] == zlib.crc32(raw).to_bytes(4, "little"):
            raw = extra[9 : 4 + size]
        extra = extra[4 + size :]
    try:
        return raw.decode()
    except UnicodeError:
        return info.orig_filename


def _member(
    name: str, size: int, opener: Callable[[], IO[bytes]] | None, problem: str, modified: float
) -> Packed:
    # A Mac spells é as e and an accent, and opens the file by either spelling.
    path = PurePosixPath(normalize("NFC", name).replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or name[1:3] in (":/", ":\\") or "\0" in name:
        raise BadEntry(f"the path {name[:200]} leads out of it; pack the bot's folder alone")
    if len(path.parts) > DEEPEST + _WRAPPERS:
        path = PurePosixPath(*path.parts[: DEEPEST + _WRAPPERS])
        size, problem = 0, f"is where {TOO_DEEP}"
    return Packed(path, size, opener, problem, modified)
