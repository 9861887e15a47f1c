"""Lists a zip or a tar, and unpacks it once all that it holds is known to be within limits."""

import contextlib
import errno
import filecmp
import gzip
import io
import shutil
import stat
import struct
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, cast
from unicodedata import normalize

from arena.entries import platforms
from arena.entries.files import (
    DEEPEST,
    MANY_ENTRIES,
    MARKS_OF_A_STRANGER,
    MOST_ENTRIES,
    ONE_ENTRY,
    SOURCES,
    TOO_DEEP,
    Allowance,
    BadEntry,
    entry_files,
    is_litter,
)
from arena.entries.languages import SUFFIXES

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
MOST_WITHIN = 3  # archives within an archive: an entry's own, and two more
_LARGEST_WITHIN = 256 * 2**20  # one that is mostly an environment may be far larger than its bot
_MOST_WORK = 4 * MANY_ENTRIES.megabytes * 2**20  # bytes inflated, with what is left out
_YEAR_2000 = 946_684_800
_OUR_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE)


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


class _TooMuch(BadEntry):
    """The whole is over a limit, and not just one archive in it."""


class _Total:
    def __init__(self) -> None:
        self._size = self._files = self._work = 0

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise _TooMuch(f"it is too large to look through; {MANY_ENTRIES.way_out}")

    def add(self, file: IO[bytes], name: str, depth: int) -> None:
        """Count an archive, and those within it. One entry that will be refused counts nothing."""
        with members_of(file, name, self.spend) as listed:
            members = _wanted(listed)
            size, files = _measure(members)
            if depth:
                ONE_ENTRY.check(size, files)
            else:
                _check_count(members)
            self._size, self._files = self._size + size, self._files + files
            try:
                MANY_ENTRIES.check(self._size, self._files)
            except BadEntry as error:
                raise _TooMuch(str(error)) from None
            for member in members if depth < MOST_WITHIN else ():
                if member.open and not member.problem and is_archive(member.path.name):
                    with contextlib.suppress(*UNREADABLE), member.open() as inner:
                        data = b"".join(iter(partial(inner.read, 2**16), b""))
                        self.add_one_entry(io.BytesIO(data), member.path.name, depth + 1)

    def add_one_entry(self, file: IO[bytes], name: str, depth: int) -> None:
        try:
            self.add(file, name, depth)
        except _TooMuch:
            raise
        except BadEntry:
            return  # it is refused, by name, when its turn comes


class Unpacker:
    def __init__(self) -> None:
        self._root: tempfile.TemporaryDirectory[str] | None = None
        self._measured: set[Path] = set()
        self._dates: dict[Path, float] = {}
        self._problems: dict[Path, str] = {}

    def new_folder(self) -> Path:
        self._root = self._root or tempfile.TemporaryDirectory(prefix="arena-unpacked-")
        return Path(tempfile.mkdtemp(dir=self._root.name))

    def made(self, folder: Path) -> bool:
        """Whether its name is one of ours, and not its author's."""
        return bool(self._root and folder.parent == Path(self._root.name))

    def close(self) -> None:
        if self._root:
            self._root.cleanup()

    def measure(self, archives: Iterable[Path]) -> None:
        """Raises BadEntry if these, which are each an entry, are too much together."""
        total = _Total()
        for archive in filter(self._is_new, archives):
            with contextlib.suppress(OSError), archive.open("rb") as file:
                total.add_one_entry(file, archive.name, 1)
            self._measured.add(archive)

    def unpack(self, archive: Path, allowance: Allowance) -> Path:
        """Without its litter. A member that cannot be unpacked spoils only the entry it is in."""
        with archive.open("rb") as file:
            if self._is_new(archive):
                _Total().add(file, archive.name, 0 if allowance is MANY_ENTRIES else 1)
                file.seek(0)
            with members_of(file, archive.name, _Total().spend) as listed:
                allowance.check(*_measure(members := _wanted(listed)))
                into = self.new_folder()
                for member in members:
                    self._write(member, into / member.path)
        return into

    def check(self, entry: Path) -> None:
        """Raises BadEntry if anything at or under this path came out wrongly."""
        for place, problem in self._problems.items():
            if place.is_relative_to(entry):
                raise BadEntry(problem)

    def date_of(self, items: Iterable[Path]) -> float | None:
        """Of their newest file. A zip that keeps no dates gives 1980."""
        with contextlib.suppress(BadEntry, OSError):
            files = [file for item in items for file in entry_files(item, MANY_ENTRIES)]
            dates = (self._dates.get(file, file.stat().st_mtime) for file in files)
            return max((date for date in dates if _YEAR_2000 < date < 2**32), default=None)
        return None

    def _is_new(self, archive: Path) -> bool:
        ours = self._root and archive.is_relative_to(self._root.name)
        return not ours and archive not in self._measured

    def _write(self, member: Packed, place: Path) -> None:
        problem = member.problem
        try:
            (place.parent if member.open else place).mkdir(parents=True, exist_ok=True)
            if member.open:
                problem = problem or self._copy(member.open, place)
                place.touch()
                self._dates[place] = member.modified  # the sandbox lets no file's date be set
        except OSError as error:
            if error.errno in _OUR_TROUBLE:
                raise
            if error.errno == errno.EFBIG:  # as where an upload is unpacked in the sandbox
                ONE_ENTRY.check(member.size, 1)
            raise BadEntry(
                f"{str(member.path)[:200]} cannot be unpacked ({error.strerror}); rename it"
            ) from None
        if problem:
            self._problems[place] = f"{member.path} {problem}"

    def _copy(self, opener: Callable[[], IO[bytes]], place: Path) -> str:
        """Reading stops at the declared size. Returns what went wrong, if anything."""
        target = self.new_folder() / "again" if place.exists() else place
        try:
            with opener() as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        except UNREADABLE as error:
            return f"is damaged ({error}); pack it again"
        if target != place and not (place.is_file() and filecmp.cmp(target, place, shallow=False)):
            return "is in the archive twice, and the two differ; pack it again with one"
        return ""


def _wanted(members: list[Packed]) -> list[Packed]:
    """Without litter and environments. A repository keeps an empty `.git`, to be known by."""
    strangers = {
        folder
        for member in members
        for mark in (member.path, member.path.parent)
        if mark.name in MARKS_OF_A_STRANGER and (folder := mark.parent).parts
    }
    wanted: list[Packed] = []
    repositories = set()
    for member in members:
        *folders, name = member.path.parts or ["."]
        if ".git" in folders:
            repositories.add(PurePosixPath(*folders[: folders.index(".git") + 1]))
        hidden_file = member.open and not member.problem and name[0] == "." and name[1:2] not in "_"
        if any(map(is_litter, folders)) or (is_litter(name) and not hidden_file):
            continue
        if strangers.isdisjoint([member.path, *member.path.parents]):
            too_large = is_archive(name) and member.size > _LARGEST_WITHIN
            problem = f"is over {_LARGEST_WITHIN >> 20} MB; {ONE_ENTRY.way_out}"
            wanted.append(member._replace(size=0, problem=problem) if too_large else member)
    kept = [path for path in sorted(repositories) if not any(map(is_litter, path.parts[:-1]))]
    return wanted + [Packed(path, 0, None) for path in kept if strangers.isdisjoint(path.parents)]


def _measure(members: list[Packed]) -> tuple[int, int]:
    """Bytes and files, with folders at half weight, as in a folder on disk."""
    shown = [member for member in members if not is_litter(member.path.name)]
    paths = {path for member in members for path in (member.path, *member.path.parents[:-1])}
    files = sum(1 for member in shown if member.open)
    return sum(member.size for member in members), max(files, len(paths) // 2, len(members) // 2)


def _check_count(members: list[Packed]) -> None:
    paths = [
        member.path.parts for member in members if member.open and not is_litter(member.path.name)
    ]
    while paths and all(len(parts) > 1 and parts[0] == paths[0][0] for parts in paths):
        paths = [parts[1:] for parts in paths]
    entries = set()
    for top, *rest in paths:
        if sent := platforms.read_name(top):
            entries.add(f"{sent.author}")
        elif rest or is_archive(top) or top.lower().endswith((*SOURCES, *SUFFIXES)):
            entries.add(top)
    if len(entries) > MOST_ENTRIES:
        raise _TooMuch(
            f"it holds {len(entries):,} entries, and a run takes {MOST_ENTRIES:,}; split it"
        )
