"""Decides which entry in ./bots each submitted bot is: an earlier one of its author's, or new."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from arena.entries.candidate import LONGEST_NAME, Author
from arena.entries.platforms import ANONYMOUS, MOODLE
from arena.entries.submitted import Submitted
from arena.system import without_reserved_name


class Naming(NamedTuple):
    name: str
    note: str = ""
    is_refusal: bool = False  # the note then says why
    instead_of: str = ""  # with no author: the name that it could not have, to know it again by


class Names:
    """Gives each name once, in any letter case, since ./bots may move to a Mac."""

    def __init__(
        self, present: Iterable[str], records: Mapping[str, Submitted], authors: Sequence[Author]
    ) -> None:
        """`authors` are all those in this submission, whether or not they sent a bot."""
        self._records, self._present = (
            records,
            {name.casefold(): name for name in (*records, *present)},
        )
        self._by_id = {author: name for author in authors if (name := self._with_id(author))}
        self._given = {name.casefold() for name in self._by_id.values()}
        self._namesakes = Counter(author.name for author in set(authors) - self._by_id.keys())
        self._outdated = self._with_old_numbers([a for a in authors if a.platform == MOODLE])

    def earlier(self, author: Author) -> str | None:
        """The entry that is surely theirs."""
        same = [name for name in self._with_name(author) if name in self._outdated]
        return self._by_id.get(author) or (
            same[0] if len(same) == self._namesakes[author.name] == 1 else None
        )

    def for_author(self, author: Author, wanted: str) -> Naming:
        if author in self._by_id:
            return Naming(self._by_id[author])
        if name := self.earlier(author):
            self._given.add(name.casefold())
            return Naming(name, "Matched by name, since Moodle numbers each assignment afresh.")
        if namesakes := [name for name in self._with_name(author) if name in self._outdated]:
            return Naming(
                wanted,
                f"Moodle's numbers have changed, and more than one author is called {author.name}. "
                "To say whose this is, unzip the download and submit its folder alone, "
                f"as in: '{namesakes[0]}=PATH'.",
                is_refusal=True,
            )
        # An entry that came by hand has no author on record, and goes by its name alone.
        holder = self._present.get(storable(wanted).casefold())
        unclaimed = holder and not self._records.get(holder, Submitted()).ids
        if (
            unclaimed
            and self._namesakes[author.name] == 1
            and storable(wanted).casefold() not in self._given
        ):
            return self.for_anyone(wanted)._replace(note="Matched by name alone.")
        name = self._new(wanted, self._present.keys() | self._given)
        shared = name != storable(wanted) and author.name != ANONYMOUS
        return Naming(
            name, f"Another entry is called {storable(wanted)}, and is not this author's." * shared
        )

    def for_anyone(self, wanted: str) -> Naming:
        """With no author to go by, a name that is present means that entry."""
        before = next(iter(self._with_name(Author("", "", wanted))), wanted)
        name = self._new(before, self._given)
        if name == storable(wanted):
            return Naming(name)
        return Naming(name, f"Another entry is called {storable(wanted)}.", instead_of=wanted)

    def _with_old_numbers(self, authors: Sequence[Author]) -> set[str]:
        """The Moodle entries that have yet to be given their number in this assignment."""
        matched = {name: each for each in authors if (name := self._by_id.get(each))}
        others = {
            name: record
            for name, record in self._records.items()
            if record.platform == MOODLE and name not in matched
        }
        if not matched:  # If several names are known all the same, this is the same class.
            known = {author.name for author in authors if self._with_name(author)}
            return set(others) if len(known - {ANONYMOUS}) > 1 else set()
        earlier = max(self._records[name].ids.index(each.id) for name, each in matched.items())
        return {name for name, record in others.items() if len(record.ids) <= earlier}

    def _new(self, wanted: str, taken: set[str]) -> str:
        base = storable(wanted)
        names = (
            base if number == 1 else f"{base[: LONGEST_NAME - 5]}-{number}" for number in count(1)
        )
        name = next(name for name in names if name.casefold() not in taken)
        self._given.add(name.casefold())
        return name

    def _with_id(self, author: Author) -> str | None:
        for name, record in self._records.items():
            # Two Moodle sites can give one number to two people. Marking may end its anonymity.
            same_name = record.author == author.name or ANONYMOUS in (record.author, author.name)
            if (
                record.platform == author.platform
                and author.id in record.ids
                and (same_name or author.platform != MOODLE)
            ):
                return name
        return None

    def _with_name(self, author: Author) -> list[str]:
        wanted = author.platform, author.name
        return [
            name for name, each in self._records.items() if (each.platform, each.author) == wanted
        ]


def storable(name: str) -> str:
    """Fit to be a file's name. A leading "." or "_" would keep it out of every run."""
    name = re.sub(r"/|\.(?=(?:py|ipynb|zip|tar|tgz|gz)$)", "-", name).lstrip("._").strip()
    if os.name == "nt":
        name = without_reserved_name(re.sub(r'[\\:*?"<>|]', "-", name).rstrip(". "))
    return name.encode()[:200].decode("utf-8", "ignore") or "bot"
