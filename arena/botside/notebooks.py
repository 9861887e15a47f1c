"""Reads the code of a Jupyter or Colab notebook."""

import json
import re
from typing import NamedTuple

from arena.text import decode

SUFFIX = ".ipynb"


class NotANotebook(ValueError):
    """The message says why, and what to do."""


class Cell(NamedTuple):
    number: int  # from 1, counting every cell, as a reader of the notebook would
    source: str


def code_cells(data: bytes, called: str = "it") -> list[Cell]:
    try:
        notebook = json.loads(decode(data, errors="replace"), strict=False)
    except (ValueError, RecursionError):
        notebook = None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise NotANotebook(
            f"{called} is not a readable notebook; save it again from Jupyter or Colab"
        )
    found = []
    for number, cell in enumerate(cells, 1):
        match cell:
            case {"cell_type": "code", "source": str(source)}:
                found.append((number, source))
            case {"cell_type": "code", "source": list(lines)} if all(
                type(line) is str for line in lines
            ):
                found.append((number, "".join(lines)))
            case {"cell_type": str(kind)} if kind != "code":
                pass
            case _:
                raise NotANotebook(f"cell {number} of {called} is garbled; save the notebook again")
    return [Cell(number, re.sub(r"\r\n?", "\n", source)) for number, source in found]
