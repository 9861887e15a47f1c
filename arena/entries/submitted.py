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
    try:
        entries = json.loads(file.read_bytes())["entries"]
        found = {name: Submitted(**fields) for name, fields in entries.items()}
        for each in found.values():
            "".join([each.main, each.package, each.platform, each.author, *each.ids])  # all text
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise ArenaError(
            f"{file} cannot be read. Restore it, or delete it and submit the entries again."
        ) from None
    return found


def write(folder: Path, entries: dict[str, Submitted]) -> None:
    listed = {name: asdict(entry) for name, entry in sorted(entries.items())}
    draft = folder / f"{FILE}.new"
    draft.write_text(json.dumps({"entries": listed}, indent=1) + "\n")
    draft.replace(folder / FILE)
