"""Reads a table as people save it from a spreadsheet, or as a platform exports it."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from arena.errors import ArenaError
from arena.text import decode, listed, one_line, text_of

SEPARATORS = ",;\t|"
MOST_MEGABYTES = 16
MOST_ROWS = 20_000
MOST_COLUMNS = 2_000
MOST_TITLE_ROWS = 20
LONGEST_CELL = 200  # of those that are read: a platform's other columns may hold whole essays
WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(?=[\d=+@-])(.*)""")
_FAILED_FORMULA = re.compile(r"#(N/A|(REF|VALUE|NUM|NULL|SPILL|DIV/0)!|NAME\?|##+)")
_END = "\0"  # a last line of our own, which only an open quotation mark can swallow


class SheetRow(NamedTuple):
    line: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: SheetRow
    headings: Sequence[str]  # lower-case letters and digits alone: "SIS User ID" is sisuserid
    separator: str
    lines: Sequence[str]

    def rows(self) -> Iterator[SheetRow]:
        """Those under the header that are not blank."""
        header, spaced = self.header, f"{self.separator} "
        for row in _rows(self.path, self.lines, self.separator):
            if row.line <= header.line or self._is_header_again(row):
                continue
            # In `1,Last, First,` the cell that is pushed out is empty, so only the space tells.
            extra, line = row.cells[len(header.cells) :], self.lines[row.line - 1]
            is_split = extra and spaced in line and spaced not in self.lines[header.line - 1]
            if "".join(extra).strip() or (is_split and '"' not in line):
                raise self.refusal(
                    row,
                    f"there are {len(row.cells)} cells under {len(header.cells)} headings. "
                    f"Put double quotation marks around a value that holds '{self.separator}', "
                    "or add the missing heading.",
                )
            yield row

    def column(self, *headings: str) -> int | None:
        """The place of the first of these headings that the table has."""
        for heading in headings:
            if self.headings.count(heading) > 1:
                written = one_line(self.header.cells[self.headings.index(heading)], 40)
                raise self.refusal(self.header, f"two columns are called '{written}'. Remove one.")
            if heading in self.headings:
                return self.headings.index(heading)
        return None

    def cell(self, row: SheetRow, column: int | None) -> str:
        """A cell's text, tidied. It is empty if there is no such column."""
        if column is None or column >= len(row.cells):
            return ""
        written = row.cells[column]
        text = _tidied(written)
        if "\n" in written.strip() and re.search(r"[,;\t]", written):
            fault = "runs over several lines. Check its quotation marks"
        elif len(text) > LONGEST_CELL:
            fault = f"is longer than {LONGEST_CELL} characters. Shorten it"
        elif re.search("[\0-\x1f\x7f-\x9f]", text):
            fault = "holds a control character. Type it again"
        elif _FAILED_FORMULA.fullmatch(text):
            fault = "is a spreadsheet's error. Put the value in its place"
        else:
            return unguarded(text)
        raise self.refusal(row, f"'{one_line(text, 40)}' {fault}.")

    def refusal(self, row: SheetRow, message: str) -> ArenaError:
        return ArenaError(f"{self.path}, line {row.line}: {message}")

    def missing(self, column: str, way_out: str) -> ArenaError:
        found = one_line(", ".join(filter(str.strip, self.header.cells)), 80)
        return self.refusal(self.header, f"there is no {column} column among '{found}'. {way_out}")

    def _is_header_again(self, row: SheetRow) -> bool:
        """As where two sections' lists are pasted together."""
        pairs = zip(row.cells, self.headings, strict=False)
        return len(row.cells) > 1 and all(heading_of(cell) == heading for cell, heading in pairs)


def read_sheet(path: Path, known: Collection[str], encoding: str, how_to_state: str = "") -> Sheet:
    """A course's list of people."""
    sheet = sheet_in(path, read_lines(path, encoding, how_to_state), known)
    if len(sheet.lines) > MOST_ROWS and next(islice(sheet.rows(), MOST_ROWS, None), None):
        raise ArenaError(f"{path} has more than {MOST_ROWS:,} rows. Keep only this course's.")
    return sheet


def read_lines(
    path: Path,
    encoding: str | None,
    how_to_state: str = "",
    megabytes: int = MOST_MEGABYTES,
    refusal: type[ArenaError] = ArenaError,
) -> list[str]:
    """Of a text file, or of a workbook as CSV. With no encoding, only ASCII is sure to be right."""
    try:
        with path.open("rb") as file:
            data = file.read((megabytes << 20) + 1)
    except OSError as error:
        raise refusal(
            f"Cannot read {path}: {error.strerror}. Name a CSV file or a workbook."
        ) from None
    if len(data) > megabytes << 20:
        raise refusal(f"{path} is larger than {megabytes:,} MB. Keep only what is needed of it.")
    if data.startswith(WORKBOOK_STARTS):
        return _as_csv(path, data).split("\n")
    not_text = refusal(f"{path} is not text. Save it as CSV, and give that file.")
    if data.startswith(b"%PDF"):
        raise not_text
    if encoding is None:
        text = decode(data, errors="replace")
    else:
        text = text_of(path, data, encoding, how_to_state)
    text = text.rstrip("\0\x1a").lstrip("\ufeff")
    if "\0" in text:
        raise not_text
    # Once a whole column has been formatted, Excel may save a million blank rows at the end.
    end = text.find("\n", len(text.rstrip(f"{SEPARATORS} \n")))
    return (text if end < 0 else text[:end]).split("\n")


def sheet_in(path: Path, lines: Sequence[str], known: Collection[str]) -> Sheet:
    """The table under whichever of the first rows has the most of these headings."""
    separators, sheets, failures = SEPARATORS, [], []
    if stated := _STATED_SEPARATOR.fullmatch(lines[0]):
        separators, lines = stated[1], ["", *lines[1:]]
    for separator in separators:
        try:
            for row in islice(_rows(path, lines, separator), MOST_TITLE_ROWS + 1):
                sheets.append(Sheet(path, row, [*map(heading_of, row.cells)], separator, lines))
        except ArenaError as error:  # it may be the wrong separator; the right one is read again
            failures.append(error)
    if not sheets:
        raise failures[0] if failures else ArenaError(f"{path} is empty. Give it a header row.")

    def likelihood(sheet: Sheet) -> tuple[int, int, int]:
        return len({*sheet.headings} & {*known}), -sheet.header.line, len(sheet.headings)

    return max(sheets, key=likelihood)


def lone_cell(line: str) -> str:
    """A line of a list, without the quotation marks and empty cells that a spreadsheet adds."""
    cell = _tidied(line).strip(f"{SEPARATORS} ")
    is_quoted = re.fullmatch(r'"([^"]|"")*"', cell)
    return unguarded(cell[1:-1].replace('""', '"').strip() if is_quoted else cell)


def unguarded(cell: str) -> str:
    """Without what keeps a spreadsheet from taking it for a number or a formula."""
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return (kept[1] or kept[2] or "") if kept else cell


def heading_of(cell: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKC", cell[:LONGEST_CELL]).casefold())


def _tidied(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", normalize("NFC", text)).split())


def _as_csv(path: Path, data: bytes) -> str:
    """A workbook's one sheet, so that it is read by the same rules as any other table."""
    import python_calamine as calamine

    has_merges = b"opendocument" not in data[:100]  # the library cannot tell those of an .ods
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [
            each
            for each in book.sheets_metadata
            if each.visible == calamine.SheetVisibleEnum.Visible
        ]
        sheets = [
            sheet
            for each in shown
            if (sheet := book.get_sheet_by_name(each.name, load_merged_cells=has_merges)).height
        ]
    except calamine.CalamineError as error:
        raise ArenaError(
            f"{path} cannot be read as a workbook ({one_line(str(error), 80)}). "
            "Save it as .xlsx or as CSV."
        ) from None
    if len(sheets) > 1:
        names = listed([one_line(sheet.name, 40) for sheet in sheets], "sheet")
        raise ArenaError(f"{path} has several sheets: {names}. Keep one, or hide the others.")
    text = io.StringIO()
    for sheet in sheets:
        if sheet.total_height > 2 * MOST_ROWS or sheet.total_width > MOST_COLUMNS:
            raise ArenaError(
                f"{path} has more than {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns. "
                "Remove some, or save it as CSV."
            )
        cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [list(map(_shown, row)) for row in cells]
        for (top, column), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
            for row in rows[top + 1 : bottom + 1]:  # as where one cell names a whole team
                row[column : column + 1] = rows[top][column : column + 1]
        csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _shown(cell: object) -> str:
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
    return f"{cell:.0f}" if is_whole else str(getattr(cell, "value", cell))


def _rows(path: Path, lines: Sequence[str], separator: str) -> Iterator[SheetRow]:
    """The rows that are not blank, each with the line on which it starts."""
    source = chain((f"{line}\n" for line in lines), [_END])
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            if len(cells) > MOST_COLUMNS:
                raise ArenaError(
                    f"{path}, line {line}: more than {MOST_COLUMNS:,} columns. Remove some."
                )
            if "".join(cells).strip():
                yield SheetRow(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise ArenaError(
            f"{path}, line {line}: a cell is too long to read. Close its quotation marks, "
            "or remove its column."
        ) from None
    raise ArenaError(f"{path}, line {line}: a quotation mark is never closed. Close or remove it.")
