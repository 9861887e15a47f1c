"""How each language spells its comments, literals and keywords.

No pattern can fail after reading far, since what closes a string or a comment is optional. So any
text, however broken, is scanned in time that is proportional to its length. Pygments is several
times slower, and would spend most of a minute on the versions of 200 teams.
"""

import keyword
import re
from typing import NamedTuple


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
