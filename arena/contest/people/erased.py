"""Knows an erased person again in an old download, without keeping their name."""

import hashlib
import re
import secrets
from collections.abc import Iterable

from arena.contest.contest import Contest
from arena.contest.people.names import name_key, squashed_names
from arena.entries.candidate import Author
from arena.entries.platforms import ANONYMOUS

_FACT = "hashes of the erased"


class Erased:
    def __init__(self, contest: Contest) -> None:
        stored = contest.database.fact(_FACT) or {"salt": secrets.token_hex(16), "hashes": []}
        self._database, self._salt = contest.database, stored["salt"]
        self._hashes = stored["hashes"]

    def add(self, authors: Iterable[Author]) -> None:
        spellings = {
            each for author in authors for each in (*_keys(author), *squashed_names(author.name))
        }
        self._hashes = sorted({*self._hashes, *map(self._hash, spellings - {"", "participant"})})
        self._database.set_fact(_FACT, {"salt": self._salt, "hashes": self._hashes})

    def knows(self, author: Author) -> bool:
        # Moodle may write Group-Member.
        endings = [author.name[found.end() :] for found in re.finditer("-", author.name)]
        keys = [*_keys(author), *map(name_key, endings)]
        return bool(self._hashes) and any(self._hash(key) in self._hashes for key in keys)

    def _hash(self, text: str) -> str:
        return hashlib.sha256(f"{self._salt} {text}".encode("utf-8", "replace")).hexdigest()


def _keys(author: Author) -> list[str]:
    return [f"{author.platform} {author.id}" if author.name == ANONYMOUS else name_key(author.name)]
