"""Decides which entry in ./bots each submitted bot is: an earlier one of its author's, or new."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from arena.entries.candidate import LONGEST_NAME, Author
from arena.entries.platforms import ANONYMOUS, MOODLE
from arena.entries.submitted import Submitted


class Naming(NamedTuple):
    name: str
    note: str = ""
    is_refusal: bool = False  # the note then says why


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
        self._namesakes = Counter(author.name for author in set(authors))
        self._by_id = {author: name for author in authors if (name := self._with_id(author))}
        self._given = {name.casefold() for name in self._by_id.values()}
        # Moodle numbers each assignment's authors afresh. If no number is known, and several
        # names are, this is the same class and another assignment.
        moodle = [author for author in authors if author.platform == MOODLE]
        known = {author.name for author in moodle if self._with_name(author)}
        self._renumbered = len(known - {ANONYMOUS}) > 1 and not any(map(self._by_id.get, moodle))

    def earlier(self, author: Author) -> str | None:
        """The entry that is surely theirs."""
        same = self._with_name(author) if self._renumbered and author.platform == MOODLE else []
        return self._by_id.get(author) or (
            same[0] if len(same) == self._namesakes[author.name] == 1 else None
        )

    def for_author(self, author: Author, wanted: str) -> Naming:
        if author in self._by_id:
            return Naming(self._by_id[author])
        if name := self.earlier(author):
            self._given.add(name.casefold())
            return Naming(name, "Matched by name, since Moodle numbers each assignment afresh.")
        namesakes = self._with_name(author)
        if namesakes and self._renumbered and author.platform == MOODLE:
            return Naming(
                wanted,
                f"Moodle's numbers have changed, and more than one author is called {author.name}. "
                f"Say whose this is by submitting it alone, as in: '{namesakes[0]}=PATH'.",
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
        name = self._new(wanted, self._given)
        return Naming(
            name,
            f"Another in this batch is called {storable(wanted)}." * (name != storable(wanted)),
        )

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
    return name.encode()[:200].decode("utf-8", "ignore") or "bot"
