"""Cuts source into functions, and those into the tokens that a disguise leaves alone.

No pattern can fail after reading far, since what closes a string or a comment is optional. So any
text, however broken, is scanned in time that is proportional to its length. Pygments is several
times slower, and would spend most of a minute on the versions of 200 teams.
"""

import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

NAME, LITERAL = "a name", "a literal"
# Its kind, which for a keyword or a sign is its spelling; a name's spelling; where it ends.
Token = tuple[str, str, int]
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_CALLABLE = frozenset((NAME, ")", "]"))
_IDLE = frozenset(("import", "from", "pass", "%", "!"))  # the signs begin a notebook's magics


class Syntax(NamedTuple):
    scanner: re.Pattern[str]  # its groups are skip, text, number, name, newline and sign
    keywords: frozenset[str]
    has_braces: bool = True


def _scanner(skip: str, *texts: str) -> re.Pattern[str]:
    """A name may hold U+FFFD, which stands for a letter in an encoding that we did not know."""
    return re.compile(
        rf"[^\S\n]*(?:(?P<skip>{skip}|\\\n|\Z)|(?P<text>{'|'.join(texts)})"
        r"|(?P<number>\.?\d(?:[eE][-+]\d|\w|\.(?!\.))*)|(?P<name>[\w$\ufffd]+)"
        r"|(?P<newline>\n[^\S\n]*)|(?P<sign>->|[:=!<>]=|.))"
    )


def _quoted(quote: str, ends: str = r"\n") -> str:
    return rf"{quote}(?:[^{quote}\\{ends}]+|\\[\s\S])*{quote}?"


def _triple(quote: str) -> str:
    return rf"{quote * 3}(?:[^{quote}\\]+|\\[\s\S]|{quote}(?!{quote * 2}))*(?:{quote * 3})?"


def _with_braces(keywords: str, imports: str, *texts: str) -> Syntax:
    skip = rf"//.*|/\*[\s\S]*?(?:\*/|\Z)|(?:{imports})\b[^;\n]*"
    shared = "if else for while break continue return"
    return Syntax(_scanner(skip, *texts), frozenset(f"{shared} {keywords}".split()))


_DOUBLE = _quoted('"')
_LETTER = r"'(?:\\.[^'\n]{0,9}|[^'\\\n])'"  # so short that a Rust lifetime is not taken for one
_PYTHON_TEXT = "|".join((_triple('"'), _triple("'"), _DOUBLE, _quoted("'")))
_C = _with_braces(
    "do switch case default struct class enum sizeof new try catch",
    r"#[ \t]{0,8}(?:include|pragma)",
    r'R"\([\s\S]*?(?:\)"|\Z)',
    _DOUBLE,
    _LETTER,
)
_JAVASCRIPT = _with_braces(
    "do switch case default class function new try catch throw this",
    "import",
    _quoted("`", ends=""),
    _DOUBLE,
    _quoted("'"),
)

SYNTAXES = {
    ".py": Syntax(
        _scanner(r"#.*", rf"[rRbBuUfF]{{0,2}}(?:{_PYTHON_TEXT})"),
        frozenset(keyword.kwlist),
        has_braces=False,
    ),
    **dict.fromkeys((".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"), _C),
    ".rs": _with_braces(
        "fn let loop match in impl struct enum as",
        "use",
        r'b?r#+"[\s\S]*?(?:"#+|\Z)',
        r'b?r"[^"]*"?',
        _quoted('"', ends=""),
        _LETTER,
    ),
    ".go": _with_braces(
        "func var range switch case default struct type defer go",
        "import|package",
        "`[^`]*`?",
        _DOUBLE,
        _LETTER,
    ),
    ".java": _with_braces(
        "do switch case default class enum new try catch throw this",
        "import|package",
        _triple('"'),
        _DOUBLE,
        _LETTER,
    ),
    **dict.fromkeys((".js", ".mjs", ".cjs"), _JAVASCRIPT),
}


def functions(text: str, suffix: str) -> Iterator[list[Token]]:
    """Each function apart from its neighbours, so that their order cannot matter."""
    language = SYNTAXES[suffix]
    return (_by_braces if language.has_braces else _by_indentation)(text, language)


def _statements(text: str, language: Syntax) -> Iterator[tuple[int, list[Token]]]:
    """Python's, each with its indentation. Other languages come as one."""
    tokens: list[Token] = []
    kept: list[bool] = []  # for each open bracket
    indent, last = 0, ""
    keywords, has_braces = language.keywords, language.has_braces
    for found in language.scanner.finditer(text):
        group = found.lastgroup or "skip"
        kind, name = found[group], ""
        if group == "name":
            if kind not in keywords:
                # An attribute can be renamed apart from a variable that is spelled the same.
                kind, name = NAME, "." + kind if last == "." else kind
        elif group == "skip":
            continue
        elif group == "newline" or kind == ";":
            if not has_braces and not kept:
                if tokens:
                    yield indent, tokens
                tokens, last = [], ""
                indent = indent if kind == ";" else len(kind) - 1
            if not has_braces or kind != ";":
                continue
        elif group != "sign":
            if last == LITERAL:  # one string, written in pieces
                continue
            if last == "," and kept and len(tokens) > 1 and tokens[-2][0] == LITERAL:
                tokens.pop()  # a table of any length counts as one literal
                last = LITERAL
                continue
            kind = LITERAL
        elif kind in _OPENING:
            # Formatters add and remove the parentheses that only group.
            kept.append(kind != "(" or last in _CALLABLE or has_braces)
            if not kept[-1]:
                continue
        elif kind in _CLOSING:
            if last == ",":
                tokens.pop()
                last = ""
            if kept and not kept.pop():
                continue
        tokens.append((kind, name, found.end() - 1))
        last = kind
    if tokens:
        yield indent, tokens


def _by_indentation(text: str, language: Syntax) -> Iterator[list[Token]]:
    function: list[Token] = []
    headers: list[int] = []  # the indentation of each definition that is still open
    for indent, tokens in _statements(text, language):
        first = tokens[0][0]
        if first in _IDLE or (first == LITERAL and len(tokens) == 1):
            continue
        defines = first in ("def", "class", "async")
        if defines or indent == 0 or (headers and indent <= headers[-1]):
            yield function
            function = []
        while headers and indent <= headers[-1]:
            headers.pop()
        if defines:
            headers.append(indent)
        function += _plain_header(tokens) if defines else _plain_assignment(tokens)
    yield function


def _plain_header(tokens: list[Token]) -> Iterator[Token]:
    """Without the annotations of its parameters and its result."""
    depth, in_annotation = 0, False
    for token in tokens:
        kind = token[0]
        depth += (kind in _OPENING) - (kind in _CLOSING)
        if (depth, kind) in ((1, ":"), (0, "->")):
            in_annotation = True
        elif (depth, kind) in ((1, ","), (1, "="), (0, ")"), (0, ":")):
            in_annotation = False
        if not in_annotation:
            yield token


def _plain_assignment(tokens: list[Token]) -> list[Token]:
    """`a.b: int = 0` as `a.b = 0`."""
    kinds = [token[0] for token in tokens[:4]]
    for target in ([NAME, ":"], [NAME, ".", NAME, ":"]):
        if kinds[: len(target)] == target:
            equals = next((at for at, token in enumerate(tokens) if token[0] == "="), len(tokens))
            return tokens[: len(target) - 1] + tokens[equals:]
    return tokens


def _by_braces(text: str, language: Syntax) -> Iterator[list[Token]]:
    """A function is the outermost block with parentheses before it, which a class has not."""
    function: list[Token] = []
    depth, has_parameters = 0, False
    for _, tokens in _statements(text, language):
        for token in tokens:
            kind = token[0]
            if kind not in ("{", "}", ";"):  # these three are often a matter of taste
                function.append(token)
                has_parameters |= kind == "("
                continue
            if depth or (kind == "{" and has_parameters):
                depth += (kind == "{") - (kind == "}")
            if not depth:
                yield function
                function, has_parameters = [], False
    yield function
