"""Reading text as people save it, and keeping strangers' text harmless."""

import codecs
from collections.abc import Sequence

from arena.errors import ArenaError, UsageError

ENCODING_FLAG = "add --encoding windows-1252"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes, encoding: str = "utf-8", errors: str = "strict") -> str:
    """As its byte-order mark says, or else as `encoding` does. Every line ends with a newline."""
    marked = (name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark))
    return data.decode(next(marked, encoding), errors).replace("\r\n", "\n").replace("\r", "\n")


def text_of(file: object, data: bytes, encoding: str, how_to_state: str = "") -> str:
    """A file that a person wrote. `how_to_state` says how to give it another encoding."""
    try:
        return decode(data, encoding)
    except LookupError:
        raise UsageError(
            f"No encoding is called '{one_line(encoding, 40)}'. Name one such as windows-1252."
        ) from None
    except UnicodeError as error:
        at = getattr(error, "start", 0) + 3 * data.startswith(codecs.BOM_UTF8)
        number = len(data[: at + 1].splitlines())
        line = one_line(data.splitlines()[number - 1].decode("windows-1252", "replace"), 80)
        way_out = f"If that is right, {how_to_state}. If not, name its own encoding, or save"
        raise ArenaError(
            f"{file}, line {number}: this is not in the encoding {encoding}. Windows-1252 would "
            f"read it as '{line}'. {way_out if how_to_state else 'Save'} the file as UTF-8."
        ) from None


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
