"""Tells whether two spellings are one person's name."""

import re
from unicodedata import category, normalize

# Letters whose accents Unicode does not keep apart from them.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i"}
)
_ACCENTS = re.compile("[\u0300-\u036f]")  # other scripts' marks are vowels, and must stay
_APOSTROPHES = re.compile("['`\u00b4\u2018\u2019\u02bb\u02bc]")


def name_key(name: str) -> str:
    """Equal for the same name, whatever its case, accents, punctuation and order of words."""
    return " ".join(sorted(_folded(" ".join(_words(name))).split()))


def squashed_names(name: str) -> set[str]:
    """What Canvas may make of the name in a download's file names, such as garciajose."""
    words = _words(name)
    # Any word may be the first of the surname.
    orders = {"".join(words[start:] + words[:start]) for start in range(len(words))}
    return {
        spelling
        for order in orders
        for spelling in (order, _folded(order), order.encode("ascii", "ignore").decode())
        if spelling
    }


def _words(name: str) -> list[str]:
    text = normalize("NFKC", _APOSTROPHES.sub("", name)).lower()
    return "".join(letter if category(letter)[0] in "LMN" else " " for letter in text).split()


def _folded(text: str) -> str:
    return normalize("NFC", _ACCENTS.sub("", normalize("NFD", text.casefold())).translate(_PLAIN))
