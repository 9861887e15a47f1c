"""Reads the names that Canvas, Moodle and GitHub Classroom give to what they are handed.

Canvas       name_[LATE_]USER_FILE_original   USER is the student's in every course. With anonymous
                                              marking, name_USER is anon_ and five characters.
Moodle       Name_ID_assignsubmission_file    as a folder, or before _original. ID belongs to the
                                              student in that one assignment, or else to a group.
Classroom    SLUG-submissions/SLUG-login      a repository for each student or team. Classroom 50
                                              calls the folder SLUG_submissions_DATE.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from arena.entries.candidate import Author, Stamp
from arena.entries.files import SOURCES
from arena.entries.languages import SUFFIXES

CANVAS, MOODLE, CLASSROOM = "canvas", "moodle", "github-classroom"
ANONYMOUS = "Participant"
_CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>\w{5})|(?P<name>[^A-Z\s.]*?)_(?:LATE_)?(?P<id>[1-9]\d{0,19}))"
    r"_(?:(?P<serial>[1-9]\d{0,19})_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d{1,20}))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?"
)
# Canvas numbers a file whose name its author has used before: bot-1.py, bot.tar-1.gz, bot-1.tar.gz.
_NUMBERED = re.compile(r"(?<=[^.-])-\d{1,2}(?=(?:\.[A-Za-z0-9]+){1,2}$)")
_CLASSROOM_FOLDER = re.compile(
    r"(.+)(?:-submissions|-\d\d-\d\d-\d{4}-\d\d-\d\d-\d\d|_submissions_\d{4}[\dT_-]+)"
)
_LONG_SERIAL = 10_000


class Sent(NamedTuple):
    """What the name of one item of a download says."""

    author: Author
    file: str | None  # its own name; empty for a folder of files; None for typed text or a link
    serial: int = 0  # Canvas's, which rises with time
    late: bool | None = None  # only Canvas says


def read_name(name: str) -> Sent | None:
    name = normalize("NFC", name)
    if found := _MOODLE.fullmatch(name):
        author = Author(MOODLE, found["id"] or "", found["name"])
        return Sent(author, (found["file"] or "") if found["kind"] == "file" else None)
    if found := _CANVAS.fullmatch(name):
        author = Author(
            CANVAS, found["id"] or f"anon_{found['anonymous']}", found["name"] or ANONYMOUS
        )
        late = "LATE_" in name[: found.start("id" if found["id"] else "anonymous")]
        return Sent(author, found["file"], int(found["serial"] or 0), late)
    return None


def recognised(paths: Sequence[Path], *, alone: bool = False) -> dict[Path, Sent]:
    """Those of these, which lie side by side or are named `alone`, that came from a platform.

    A bot may happen to be called bot_1_2_final.py. So Canvas's names count only with a number as
    long as Canvas's own, or where they are several authors' and most of a folder.
    """
    sent = {path: each for path in paths if (each := read_name(path.name))}
    authors = {each.author for each in sent.values() if each.author.platform == CANVAS}
    several = 1 < len({author.name for author in authors}) <= len({author.id for author in authors})
    is_canvas = several and not alone and 3 * len(sent) > 2 * len(paths)
    is_canvas |= any(each.serial >= _LONG_SERIAL for each in sent.values())
    return {
        path: each for path, each in sent.items() if is_canvas or each.author.platform == MOODLE
    }


def repositories(folder_name: str, paths: Sequence[Path]) -> dict[Path, Sent]:
    """Those of a folder's items that GitHub Classroom cloned into it."""
    found = _CLASSROOM_FOLDER.fullmatch(folder_name)
    prefix = f"{found[1]}-" if found else "/"
    return {
        path: Sent(Author(CLASSROOM, login.lower(), login), "")
        for path in paths
        if path.is_dir() and path.name.startswith(prefix) and (login := path.name[len(prefix) :])
    }


def stamp_of(items: Iterable[Sent]) -> Stamp:
    """One author's items are as recent as the latest of them."""
    latest = max(items, key=lambda sent: sent.serial)
    return Stamp(latest.serial, latest.late)


def own_names(files: Mapping[Path, Sent], mentions: str) -> dict[str, Path]:
    """One author's files under the names that they gave them. Of two with one name, the later.

    `mentions` is their source. A name that it uses, such as weights-2.json, was theirs.
    """
    latest = {
        sent.file: path
        for path, sent in sorted(files.items(), key=lambda item: item[1].serial)
        if sent.file
    }
    plain = {name: _NUMBERED.sub("", name, count=1) for name in latest}
    named = {}
    for name, path in latest.items():
        is_theirs = name in mentions
        if not name.lower().endswith(
            (*SOURCES, *SUFFIXES)
        ):  # data may be numbered, as in f"book-{n}.txt"
            stem = name[: name.rfind("-") + 1]
            is_theirs |= stem in mentions and plain[name] not in mentions
            is_theirs |= [*plain.values()].count(plain[name]) > 1
        named[name if is_theirs or files[path].author.platform != CANVAS else plain[name]] = path
    return named


def groups_among(digests: Mapping[Author, str]) -> dict[Author, Author]:
    """For each member of a group, the group, given a digest of each Moodle author's work.

    Before version 4.1, Moodle gives each member a copy, under the name Group-Member.
    """
    alike = defaultdict(list)
    for author, digest in digests.items():
        alike[digest, author.name.partition("-")[0]].append(author)
    # Two people called Anne-Marie may both hand in the starter, but a whole class is not so named.
    all_in_groups = len(digests) > 2 and all("-" in author.name for author in digests)
    groups: dict[Author, Author] = {}
    for members in alike.values():
        name = _group_name(member.name for member in members) if len(members) > 1 else ""
        if name and (
            all_in_groups or re.search(r"\d|^(team|gro?up|[ée]quip)", name, re.IGNORECASE)
        ):
            groups |= dict.fromkeys(members, Author(MOODLE, f"group {name}", name))
    return groups


def _group_name(names: Iterable[str]) -> str:
    return commonprefix(list(names)).rpartition("-")[0].strip()  # noqa: RUF071 (not paths)
