"""Makes plain Python of a notebook's cell or export. Every line keeps its number.

The search for copying uses this with no clock to stop it, so no pattern may fail after reading far.
"""

import ast
import re
import textwrap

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
