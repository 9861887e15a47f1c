"""`bots/.submitted.json`: for each entry that was submitted, its main file and its author."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from arena.errors import ArenaError

FILE = ".submitted.json"


@dataclass
class Submitted:
    main: str = ""  # within its folder
    package: str = ""
    platform: str = ""
    author: str = ""
    ids: list[str] = field(default_factory=list)  # Moodle gives another in each assignment


def read(folder: Path) -> dict[str, Submitted]:
    """By each entry's name."""
    file = folder / FILE
    if not file.is_file():
        return {}
    import msgspec

    try:  # by way of `json`, since msgspec's reader refuses a file name that is not Unicode
        return msgspec.convert(json.loads(file.read_bytes())["entries"], dict[str, Submitted])
    except (ValueError, TypeError, LookupError, RecursionError):
        raise ArenaError(
            f"{file} cannot be read. Restore it, or delete it and submit the entries again."
        ) from None


def write(folder: Path, entries: dict[str, Submitted]) -> None:
    listed = {name: asdict(entry) for name, entry in sorted(entries.items())}
    draft = folder / f"{FILE}.new"
    draft.write_text(json.dumps({"entries": listed}, indent=1) + "\n")
    draft.replace(folder / FILE)
