"""Reads and compiles an entry's source: a `.py` file, a notebook, or a notebook's export.

Magics become plain Python, and every line keeps its number.
The search for copying uses this with no clock to stop it, so no pattern may fail after reading far.
"""

import ast
import json
import re
import textwrap
from typing import Any, NamedTuple

from arena.text import decode

SUFFIX = ".ipynb"
_MAGIC = re.compile(
    r"(?P<indent>[ \t]*)"
    r"(?:%time[ \t]+(?P<timed>[^\n]+)"
    r"|(?P<target>[\w.]+)[ \t]*=[ \t]*(?=[%!])(?:\\\n|[^\n])*"
    r"|(?:%%?[A-Za-z]|!(?!=)|(?:pip3?|conda)[ \t]+install\b)(?:\\\n|[^\n])*"
    r"|(?:\?\??[\w.]+|[\w.]+\?\??)[ \t]*$)",
    re.M,
)
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#[^\n]*)?\n)*+[ \t]*%%(\w+)([^\n]*)")
_CELL_MARK = re.compile(r"^(?=# ?%%(?: |$)|# In\[)", re.M)  # between the cells of an export
_TOKEN = re.compile(
    r"#[^\n]*|\\\n|[][(){}\n]"
    r"|'''(?:\\.?|[^\\])*?(?:'''|\Z)|\"\"\"(?:\\.?|[^\\])*?(?:\"\"\"|\Z)"
    r"|'(?:\\.|[^\\'\n])*'?|\"(?:\\.|[^\\\"\n])*\"?",
    re.S,
)
# Colab's export comments out the whole of a cell that begins with a cell magic.
_COLAB_CELL = re.compile(
    r"^(# Commented out IPython magic to ensure Python compatibility\.\n)(# %%.*(?:\n#.*)*)", re.M
)
_WRITERS = {"writefile", "file"}
_RUNNERS = {"time", "capture", "prun"}  # whose body runs as it would without them
_CODING = re.compile(rb"(?:[^\n]*\n)??[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
# In Shift-JIS a letter's second byte may be a backslash, which would hide a quote or a line's end.
# Latin-1 has no such first bytes, and Windows-1252's one usual use of them is the ellipsis, 0x85.
_FALSE_BACKSLASH = re.compile(rb"(?<=[\x81-\x84\x86-\x9f])\\(?![nrt])")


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


def plain_cell(source: str) -> str:
    start = 0
    while (header := _CELL_MAGIC.match(source, start)) and _holds_code(header[1], header[2]):
        start = header.end()
    if header:
        body, blanks = source[header.end() :], "\n" * source.count("\n", 0, header.end())
        return blanks + _save(header[1], header[2], body[1:]) + "\n" * body.count("\n")
    pieces, source, start = ["\n" * source.count("\n", 0, start)], source[start:], 0
    if source.lstrip("\n").startswith(" "):
        source = textwrap.dedent(source)
    while start < len(source):
        if magic := _MAGIC.match(source, start):
            pieces.append(_in_place_of(magic))
            start = magic.end()
        end = _end_of_statement(source, start)
        pieces.append(source[start:end])
        start = end
    return "".join(pieces)


def plain_export(source: str) -> str:
    return "".join(map(plain_cell, _CELL_MARK.split(source)))


def restore_colab_cells(source: str) -> str:
    """Only if `play` is in one: otherwise the file works as it stands, on a laptop too."""
    if "# Commented out IPython" not in source or re.search(
        r"^[^#\n]*\bplay\b *[(=]", source, re.M
    ):
        return source
    return _COLAB_CELL.sub(
        lambda cell: cell[1] + plain_cell(re.sub(r"(?m)^# ?", "", cell[2])), source
    )


def written_modules(source: str) -> list[str]:
    """The module that a `%%writefile` cell saves, if this is one."""
    header = _CELL_MAGIC.match(source)
    name = _written(header[1], header[2]) if header else ""
    return [name.removesuffix(".py")] if name.endswith(".py") else []


def _written(magic: str, arguments: str) -> str:
    name = re.sub(r"^(?:-a|--append)\s+", "", arguments.strip()).strip("'\"")
    return name if magic in _WRITERS else ""


def _holds_code(magic: str, arguments: str) -> bool:
    return magic in _RUNNERS or _written(magic, arguments).endswith(".py")


def _save(magic: str, arguments: str, body: str) -> str:
    """A statement that writes a cell of data, as the notebook would have."""
    name = _written(magic, arguments)
    if not name or "/" in name:
        return ""
    mode = "a" if arguments.split()[0] in ("-a", "--append") else "w"
    return f"with open({name!r}, {mode!r}) as _file: _file.write({body!r})"


def _in_place_of(magic: re.Match[str]) -> str:
    # At the margin nothing is needed, and `from __future__` may be still to come.
    statement = "pass" if magic["indent"] and magic.start() else ""
    if magic["target"]:
        statement = f"{magic['target']} = []"
    return magic["indent"] + (magic["timed"] or statement) + "\n" * magic[0].count("\n")


def _end_of_statement(source: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(source, start):
        if token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
        elif token[0] == "\n" and depth <= 0:
            return token.end()
    return len(source)


class WithoutIPython(ast.NodeTransformer):
    """Passes over the calls of `get_ipython()` that an export has in place of magics."""

    def visit_Try(self, node: ast.Try) -> ast.AST:
        """Code that asks whether it is in a notebook must still hear that it is not."""
        caught = [ast.unparse(handler.type) if handler.type else "" for handler in node.handlers]
        if not any(not names or re.search("NameError|Exception", names) for names in caught):
            return self.generic_visit(node)
        body, node.body = node.body, []
        self.generic_visit(node)
        node.body = body
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        match _ipython_call(node.value):
            case None:
                return node
            case ["run_cell_magic", str(magic), str(arguments), str(body)]:
                source = plain_cell(f"%%{magic} {arguments}\n{body}")
            case ["run_line_magic", "time", str(statement)]:
                source = statement
            case _:
                source = ""
        try:
            tree = ast.parse(source if source.strip() else "pass")
        except SyntaxError as error:
            raise SyntaxError(error.msg, (None, node.lineno, None, None)) from None
        for part in ast.walk(tree):
            ast.copy_location(part, node)
        return tree.body or ast.copy_location(ast.Pass(), node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if _ipython_call(node.value):
            node.value = ast.copy_location(ast.List([], ast.Load()), node.value)
        return node


def _ipython_call(node: ast.expr) -> list[object] | None:
    """Its method's name and its constant arguments."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            return [method, *(getattr(argument, "value", None) for argument in arguments)]
    return None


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
    if path.lower().endswith(SUFFIX):
        cells = code_cells(data)
        return [Part(f"{path}, cell {number}", text, is_cell=True) for number, text in cells]
    declared = _CODING.match(data)
    text = source_text(data, declared[1].decode() if declared else "utf-8")
    return [Part(path, restore_colab_cells(text))]


def compile_part(part: Part, flags: int = 0) -> Any:
    """As `compile` does, but with a notebook's magics passed over."""
    place, text, is_cell = part
    try:
        return _compile(text, place, flags)  # valid Python is never taken for a magic
    except SyntaxError:
        plain = plain_cell(text) if is_cell else plain_export(text)
        if plain.strip() == text.strip():
            raise
    return _compile(plain, place, flags)


def _compile(text: str, place: str, flags: int) -> Any:
    if "get_ipython" not in text:
        return compile(text, place, "exec", flags, dont_inherit=True)
    try:
        tree = WithoutIPython().visit(ast.parse(text, place))
        return compile(tree, place, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        error.filename = place
        raise
