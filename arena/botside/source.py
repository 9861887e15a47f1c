"""Reads and compiles an entry's source: a `.py` file, a notebook, or a notebook's export."""

import ast
import re
from typing import Any, NamedTuple

from arena.botside import magics, notebooks
from arena.text import decode

_CODING = re.compile(rb"(?:[^\n]*\n)??[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
# In Shift-JIS a letter's second byte may be a backslash, which would hide a quote or a line's end.
# Latin-1 has no such first bytes, and Windows-1252's one usual use of them is the ellipsis, 0x85.
_FALSE_BACKSLASH = re.compile(rb"(?<=[\x81-\x84\x86-\x9f])\\(?![nrt])")


class Part(NamedTuple):
    """A whole file, or one cell."""

    place: str  # stands for its file's name in a traceback
    text: str
    is_cell: bool = False


def source_text(data: bytes, encoding: str = "utf-8") -> str:
    """Never fails: what is not valid in its encoding is read as Windows-1252, ASCII intact."""
    try:
        return decode(data, encoding)
    except (UnicodeError, LookupError):
        return decode(_FALSE_BACKSLASH.sub(b"", data), "windows-1252", "replace")


def read_parts(path: str) -> list[Part]:
    """In any encoding that editors really save. Raises NotANotebook."""
    with open(path, "rb", buffering=0) as file:
        data = file.read()
    if path.lower().endswith(notebooks.SUFFIX):
        cells = notebooks.code_cells(data)
        return [Part(f"{path}, cell {number}", text, is_cell=True) for number, text in cells]
    declared = _CODING.match(data)
    text = source_text(data, declared[1].decode() if declared else "utf-8")
    return [Part(path, magics.restore_colab_cells(text))]


def compile_part(part: Part, flags: int = 0) -> Any:
    """As `compile` does, but with a notebook's magics passed over."""
    place, text, is_cell = part
    try:
        return _compile(text, place, flags)  # valid Python is never taken for a magic
    except SyntaxError:
        plain = magics.plain_cell(text) if is_cell else magics.plain_export(text)
        if plain.strip() == text.strip():
            raise
    return _compile(plain, place, flags)


def _compile(text: str, place: str, flags: int) -> Any:
    if "get_ipython" not in text:
        return compile(text, place, "exec", flags, dont_inherit=True)
    try:
        tree = magics.WithoutIPython().visit(ast.parse(text, place))
        return compile(tree, place, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        error.filename = place
        raise
