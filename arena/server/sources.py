"""A version's files, to read as text or to download."""

import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import UPLOADS, Version
from arena.entries.files import entry_files
from arena.server.limits import MEGABYTE, Refusal
from arena.text import decode, printable

_MOST_SHOWN = 4 * MEGABYTE  # of all a version's files together


def files_of(contest: Contest, version: Version) -> dict[str, Path]:
    """By name. One that has not been unpacked has only its upload."""
    if (
        version.entry
        and version.entry.path
        and (home := version.entry.home(contest.folder)).is_dir()
    ):
        return {str(path.relative_to(home)): path for path in entry_files(home)}
    if version.upload and (path := contest.folder / UPLOADS / version.upload).is_file():
        return {path.name: path}
    raise Refusal(404, "This version has no files just now.")


def as_text(files: dict[str, Path]) -> bytes:
    """A lone file as it is. Several follow one another, each under its name."""
    parts, room = [], _MOST_SHOWN
    for name, path in files.items():
        with path.open("rb") as file:
            data = file.read(room + 1)
        is_binary = b"\0" in data and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
        if is_binary or len(data) > room:
            text = "(This file is not text, or is too long to show. Download the version.)\n"
        elif len(files) == 1 and data.decode("utf-8", "ignore").encode() == data:
            return data
        else:
            text, room = decode(data, errors="replace"), room - len(data)
        parts.append(text if len(files) == 1 else f"==> {printable(name)} <==\n{text}")
    return "\n".join(parts).encode("utf-8", "replace")


def as_zip(files: dict[str, Path]) -> IO[bytes]:
    packed = tempfile.TemporaryFile()  # noqa: SIM115 (`chunks` closes it)
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name.encode("utf-8", "replace").decode())
    packed.seek(0)
    return packed


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while data := file.read(2**18):
            yield data
