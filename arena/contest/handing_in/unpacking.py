"""Finds the bots in an upload, in a confined process, since a stranger made the archive."""

import contextlib
import errno
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from arena.botside.confine import confine, die_with_parent, file_rules, limit_memory
from arena.botside.orders import Policy
from arena.entries.candidate import Candidate, Skipped
from arena.entries.discovery import Finder
from arena.entries.files import BadEntry
from arena.errors import ArenaError
from arena.sandbox.policy import sandbox_policy

_MEGABYTES = 2048
_SECONDS_FOR_ONE, _SECONDS_FOR_MANY = 30, 600
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"


@dataclass
class _Found:
    bots: list[Candidate] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    refusal: str = ""
    is_disk_full: bool = False  # the machine's trouble, and not the entry's


@contextlib.contextmanager
def unpacked(
    upload: Path, private: Path, *, alone: bool
) -> Iterator[tuple[list[Candidate], list[Skipped]]]:
    """The bots stay unpacked until the block ends. The upload must be alone in its folder."""
    import msgspec  # which the confined process can do without

    with tempfile.TemporaryDirectory(prefix="arena-upload-") as scratch:
        order = sandbox_policy([private], gate_threads=False), scratch, str(upload), alone
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-X", "utf8", "-c", _PROGRAM, *filter(None, sys.path)],
                input=json.dumps(order).encode(),
                capture_output=True,
                timeout=_SECONDS_FOR_ONE if alone else _SECONDS_FOR_MANY,
                check=False,
            )
            answer = json.loads(done.stdout)
            found = msgspec.convert(answer, _Found, dec_hook=lambda _, text: Path(text).resolve())
        except subprocess.TimeoutExpired:
            raise BadEntry("It takes too long to unpack. Leave out what is not needed.") from None
        except (ValueError, msgspec.ValidationError):
            raise BadEntry("It could not be unpacked. Pack it again, as a .zip.") from None
        if found.is_disk_full:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if found.refusal:
            raise BadEntry(found.refusal)
        places = Path(scratch).resolve(), upload.parent.resolve()
        for path in (path for bot in found.bots for path in (bot.main, bot.home) if path):
            if not any(map(path.is_relative_to, places)):
                raise BadEntry("It holds a path that leads out of it. Pack it again.")
        yield found.bots, found.skipped


def _serve() -> None:
    policy, scratch, path, alone = json.load(sys.stdin)
    upload, skipped = Path(path), list[Skipped]()
    os.chdir(upload.parent)
    tempfile.tempdir = scratch
    finder = Finder(
        Path(scratch, ".bots"),
        lambda _: None,
        sorting_out=None if alone else skipped.append,
        mains=None,
    )
    die_with_parent()
    limit_memory(_MEGABYTES)
    confine(Policy(*policy), file_rules(Policy(*policy), scratch, str(upload.parent)))
    try:
        name = os.path.join(os.curdir, upload.name)  # so that it is never an installed bot's
        found = _Found([finder.one(name)] if alone else finder.many([name]), skipped)
    except ArenaError as error:
        is_full = isinstance(cause := error.__context__, OSError) and cause.errno == errno.ENOSPC
        found = _Found(refusal=str(error), is_disk_full=is_full)
    print(json.dumps(asdict(found), default=str), flush=True)
    os._exit(0)  # a tidy exit would delete what has been unpacked
