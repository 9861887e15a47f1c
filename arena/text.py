"""Reading text as people save it, and keeping strangers' text harmless."""

import codecs
import os
from collections.abc import Sequence

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes, declared: str = "utf-8") -> str:
    """The text of a file in any common encoding, with every line ending as a newline."""
    guesses = [name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)]
    if b"\0" in data[:2]:
        guesses.append("utf-16-be" if data[0] == 0 else "utf-16-le")
    for encoding in (*guesses, declared, "utf-8", "cp1252"):
        try:
            text = data.decode(encoding)
            break
        except (UnicodeError, LookupError):
            continue
    else:
        text = data.decode("latin-1")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str, keep: str = "") -> str:
    """Spell out control characters, so that the text cannot steer a terminal or forge a line."""
    if text.isprintable():
        return text
    return "".join(
        letter if letter.isprintable() or letter in keep else ascii(letter)[1:-1] for letter in text
    )


def one_line(text: str, limit: int = 160) -> str:
    """Printable, on one line and at most `limit` characters long."""
    line = printable(" ".join(text[: limit * 8].split()))
    return line if len(line) <= limit else line[: limit - 3] + "..."


def count(number: int, noun: str) -> str:
    """'1 match', '2,000 matches'."""
    plural = noun + ("es" if noun.endswith(("ch", "ss")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def listed(names: Sequence[str], noun: str, most: int = 5) -> str:
    """'a, b, c', or '40 bots' if there are too many to read."""
    return ", ".join(names) if len(names) <= most else count(len(names), noun)


def duration(microseconds: float) -> str:
    if microseconds < 1000:
        return f"{microseconds:.0f} µs"
    return (
        f"{microseconds / 1e3:.3g} ms" if microseconds < 999_500 else f"{microseconds / 1e6:.2f} s"
    )


def from_system(name: str | os.PathLike[str]) -> str:
    """A file's name or an argument as UTF-8 reads it, whatever the locale has made of its bytes."""
    try:
        return os.fsencode(name).decode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # it never came from the system
        return os.fspath(name)


def to_system(name: str) -> str:
    """The other way: what to open, in this locale, for a file whose name's bytes are UTF-8."""
    return os.fsdecode(name.encode("utf-8", "surrogateescape"))


def readable_name(name: str) -> str:
    """As `from_system`, unless only the locale can read it, as with Latin-1 on an old system."""
    text = from_system(name)
    return name if name.isprintable() and not text.isprintable() else text
