"""Rich, set up for plain text."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table


def plain_console(*, stderr: bool = False) -> Console:
    """A console that reads no markup, since names and messages come from strangers."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain_table(*headings: str, left: Sequence[int] = (0,)) -> Table:
    """Columns are right-aligned, apart from those in `left`, which fold when space is short."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, heading in enumerate(headings):
        if column in left:
            table.add_column(heading, overflow="fold")
        else:
            table.add_column(heading, justify="right", no_wrap=True)
    return table
