"""Knows an author again from week to week, and so which entry in ./bots each bot is."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Generic, NamedTuple, TypeVar

from arena.entries.candidate import LONGEST_NAME, Author, Submitted
from arena.entries.platforms import ANONYMOUS, MOODLE
from arena.system import without_reserved_name

Key = TypeVar("Key")


class Authors(Generic[Key]):
    """Finds the record that is an author's, in ./bots or in a contest with no roster."""

    def __init__(self, records: Mapping[Key, Submitted], authors: Sequence[Author]) -> None:
        """`authors` are all those in this submission, whether or not they sent a bot."""
        self._records = records
        self.by_id = {author: key for author in authors if (key := self._with_id(author))}
        self.namesakes = Counter(author.name for author in set(authors) - self.by_id.keys())
        self._outdated = self._with_old_numbers([a for a in authors if a.platform == MOODLE])

    def earlier(self, author: Author) -> Key | None:
        """The record that is surely theirs."""
        same = self.perhaps(author)
        return self.by_id.get(author) or (
            same[0] if len(same) == self.namesakes[author.name] == 1 else None
        )

    def perhaps(self, author: Author) -> list[Key]:
        """Those with their name, and with Moodle's number from another assignment."""
        return [key for key in self.with_name(author) if key in self._outdated]

    def with_name(self, author: Author) -> list[Key]:
        wanted = author.platform, author.name
        return [
            key for key, each in self._records.items() if (each.platform, each.author) == wanted
        ]

    def _with_old_numbers(self, authors: Sequence[Author]) -> set[Key]:
        """The Moodle records that have yet to be given their number in this assignment."""
        matched = {key: each for each in authors if (key := self.by_id.get(each))}
        others = {
            key: record
            for key, record in self._records.items()
            if record.platform == MOODLE and key not in matched
        }
        if not matched:  # If several names are known all the same, this is the same class.
            known = {author.name for author in authors if self.with_name(author)}
            return set(others) if len(known - {ANONYMOUS}) > 1 else set()
        earlier = max(self._records[key].ids.index(each.id) for key, each in matched.items())
        return {key for key, record in others.items() if len(record.ids) <= earlier}

    def _with_id(self, author: Author) -> Key | None:
        for key, record in self._records.items():
            # Two Moodle sites can give one number to two people. Marking may end its anonymity.
            same_name = record.author == author.name or ANONYMOUS in (record.author, author.name)
            same_number = record.platform == author.platform and author.id in record.ids
            if same_number and (same_name or author.platform != MOODLE):
                return key
        return None


class Naming(NamedTuple):
    name: str
    note: str = ""
    refusal: str = ""
    instead_of: str = ""  # with no author: the name that it could not have, to know it again by


class Names:
    """Gives each name once, in any letter case, since ./bots may move to a Mac."""

    def __init__(
        self, present: Iterable[str], records: Mapping[str, Submitted], authors: Sequence[Author]
    ) -> None:
        self.authors, self._records = Authors(records, authors), records
        self._present = {name.casefold(): name for name in (*records, *present)}
        self._given = {name.casefold() for name in self.authors.by_id.values()}

    def for_author(self, author: Author, wanted: str) -> Naming:
        if name := self.authors.earlier(author):
            self._given.add(name.casefold())
            note = "Matched by name, since Moodle numbers each assignment afresh."
            return Naming(name, "" if author in self.authors.by_id else note)
        if namesakes := self.authors.perhaps(author):
            return Naming(
                wanted,
                refusal="Moodle's numbers have changed, and more than one author is called "
                f"{author.name}. To say whose this is, unzip the download and submit its folder "
                f"alone, as in: '{namesakes[0]}=PATH'",
            )
        # An entry that came by hand has no author on record, and goes by its name alone.
        plain = storable(wanted)
        holder = self._present.get(plain.casefold())
        unclaimed = holder and not self._records.get(holder, Submitted()).ids
        is_free = self.authors.namesakes[author.name] == 1 and plain.casefold() not in self._given
        if unclaimed and is_free:
            return self.for_anyone(wanted)._replace(note="Matched by name alone.")
        name = self._new(wanted, self._present.keys() | self._given)
        shared = name != plain and author.name != ANONYMOUS
        return Naming(name, f"Another entry is called {plain}, and is not this author's." * shared)

    def for_anyone(self, wanted: str) -> Naming:
        """With no author to go by, a name that is present means that entry."""
        before = next(iter(self.authors.with_name(Author("", "", wanted))), wanted)
        name = self._new(before, self._given)
        if name == storable(wanted):
            return Naming(name)
        return Naming(name, f"Another entry is called {storable(wanted)}.", instead_of=wanted)

    def _new(self, wanted: str, taken: set[str]) -> str:
        base = storable(wanted)
        names = (
            base if number == 1 else f"{base[: LONGEST_NAME - 5]}-{number}" for number in count(1)
        )
        name = next(name for name in names if name.casefold() not in taken)
        self._given.add(name.casefold())
        return name


def storable(name: str) -> str:
    """Fit to be a file's name. A leading "." or "_" would keep it out of every run."""
    name = re.sub(r"/|\.(?=(?:py|ipynb|zip|tar|tgz|gz)$)", "-", name).lstrip("._").strip()
    if os.name == "nt":
        name = without_reserved_name(re.sub(r'[\\:*?"<>|]', "-", name).rstrip(". "))
    return name.encode()[:200].decode("utf-8", "ignore") or "bot"
