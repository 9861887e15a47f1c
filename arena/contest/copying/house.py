"""Flags an entry that leaves its play to a house bot or to Arena's solver."""

import ast
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from arena.botside.source import Part, compile_part
from arena.contest.copying.fingerprints import (
    Prints,
    Source,
    among,
    distinct,
    fingerprint,
    house_prints,
    read_entry,
    teaching_prints,
    teaching_sources,
)

_HOUSE = re.compile(r"(?:arena_house|bots[./]_house)(?:[./](\w*)(?:\.[\w.]*)?)?(?::[\w.]+)?")
_SOLVER = re.compile(r"arena\.(?:games\.solver\.)?solve")
_IMPORTERS = ("import_module", "__import__")
_BOTS_GROUP = "arena.bots"
_LONGEST_NAME = 200  # so that a chain of attributes or of assignments cannot grow without end
SHARE_OF_A_COPY = 0.6  # of the house bot's runs
RUNS_OF_A_COPY = 120  # or this many, which is the heart of one of the larger bots
MOST_PARSED = 2**18  # letters; Python's parser can take time that grows with their square
_TOO_PLAIN = 20  # runs; anyone would write so short a bot in the same way


def borrowings(texts: Iterable[str], house: Collection[str]) -> list[str]:
    """The flags for one file, or for the cells of one notebook."""
    nodes = [node for text in texts for node in _nodes(text)]
    names = _Names(nodes)
    used = {name for node in nodes for name in names.used_by(node)}
    literals = {text for node in nodes if (text := _literal(node))}
    calls = [node for node in nodes if isinstance(node, ast.Call)]

    # A module's name in quotes has no other use than to be imported, by whatever means.
    modules = [found for name in used | literals if (found := _HOUSE.fullmatch(name))]
    bots = {found[1] for found in modules}
    for call in calls:
        if names.meaning(call.func) == "arena.load_bot":
            bots.update(map(_literal, _arguments(call)))
    if _BOTS_GROUP in literals:
        bots |= literals

    flags = [f"imports house bot {bot}" for bot in house if bot in bots]
    if modules and not flags:
        flags.append("imports the house bots")
    if any(_SOLVER.fullmatch(name) for name in used) or "arena:solve" in literals:
        flags.append("calls arena.solve")
    return flags


class _Names:
    """What each name stands for, whatever it was imported as. Scopes are not told apart."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self.bound: dict[str, str] = {}
        self.starred: set[str] = set()
        self.defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        for node in nodes:
            match node:
                case ast.Import(aliases):
                    for alias in aliases:
                        top = alias.name.partition(".")[0]
                        self.bound[alias.asname or top] = alias.name if alias.asname else top
                case ast.ImportFrom(str(module), [ast.alias("*")]):
                    self.starred.add(module)
                case ast.ImportFrom(str(module), aliases):
                    for alias in aliases:
                        self.bound[alias.asname or alias.name] = f"{module}.{alias.name}"
                case ast.Assign([ast.Name(name)], value) if meaning := self.meaning(value):
                    self.bound.setdefault(name, meaning)

    def used_by(self, node: ast.AST) -> Iterator[str]:
        """Importing a house bot is using it. The solver counts only where it is named again."""
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(str(module), aliases):
                names = [module, *(f"{module}.{alias.name}" for alias in aliases)]
                yield from filter(_HOUSE.fullmatch, names)
            case ast.Name() | ast.Attribute() | ast.Call():
                yield self.meaning(node)

    def meaning(self, node: ast.AST, depth: int = 0) -> str:
        """Its dotted name, or nothing if it does not come from an import."""
        if depth > 6:
            return ""
        match node:
            case ast.Name(name) if name in self.bound:
                return self.bound[name]
            case ast.Name("solve" | "load_bot" as name) if name not in self.defined:
                is_starred = self.starred & {"arena", "arena.games.solver"}
                return f"arena.{name}" if is_starred else ""
            case ast.Attribute(value, name) | ast.Call(
                ast.Name("getattr"), [value, ast.Constant(str(name)), *_]
            ):
                owner = self.meaning(value, depth + 1)
                return owner and f"{owner}.{name}"[:_LONGEST_NAME]
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [first, *_]) if (
                name in _IMPORTERS
            ):
                module, *rest = map(_literal, _arguments(node))
                return rest[0] + module if rest and module.startswith(".") else _literal(first)
        return ""


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def _literal(node: ast.AST) -> str:
    match node:
        case ast.Constant(str(text)):
            return text[:_LONGEST_NAME]
        case ast.BinOp(ast.Constant(str(left)), ast.Add(), ast.Constant(str(right))):
            return (left + right)[:_LONGEST_NAME]
    return ""


def _nodes(text: str) -> Iterable[ast.AST]:
    """Of the code as it would play. What Python cannot read has none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(compile_part(Part("", text), ast.PyCF_ONLY_AST))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def house_bot_use(path: Path, game_sources: Collection[str] = ()) -> list[str]:
    """Short flags for a marks sheet, in order. Raises ArenaError if the path cannot be read."""
    sources, is_whole = read_entry(path)
    flags: set[str] = set()
    python = [source for source in sources if source.suffix == ".py"]
    room = MOST_PARSED
    # A notebook's cells share their names.
    for _, cells in groupby(python, lambda source: source.place.rsplit(", cell ", 1)[0]):
        texts = [cell.text for cell in cells]
        if any("arena" in text or "house" in text for text in texts):
            room -= sum(map(len, texts))
            if room >= 0:
                flags.update(borrowings(texts, house_prints()))
    if any("meta_path" in source.text for source in python):  # where house bots are barred
        flags.add("changes how Python imports")
    code = fingerprint(python)
    prints = distinct([code.prints])
    flags.update(
        f"copies house bot {name}" for name, bot in house_prints().items() if _copies(prints, bot)
    )
    if _is_starter([source for source in sources if source.text not in game_sources]):
        flags.add("only starter code")
    if room < 0 or not (is_whole and code.is_whole):  # or padding would be a way to pass
        flags.add("too large to check in full")
    return sorted(flags)


def _is_starter(sources: list[Source]) -> bool:
    """Runs prove nothing of a very short bot, so that must be a starter word for word."""
    prints = distinct([fingerprint(sources).prints])
    if len(prints) >= _TOO_PLAIN:
        return bool(among(prints, teaching_prints()).all())
    if [source.suffix for source in sources] != [".py"] or len(sources[0].text) > MOST_PARSED:
        return False
    return _wording(sources[0].text) in _starters_wordings()


@cache
def _starters_wordings() -> list[list[object]]:
    """Without the line that names its games, such a bot could be anyone's own."""
    wordings = (_wording(text) for _, suffix, text in teaching_sources() if suffix == ".py")
    return [each for each in wordings if "GAMES" in each]


def _wording(text: str) -> list[object]:
    """Its code, less its docstrings and the names of the games that it enters."""
    wording: list[object] = []
    left_out: set[ast.AST] = set()
    for node in _nodes(text):
        match node:
            case ast.Expr(ast.Constant()) | ast.Assign([ast.Name("GAMES")]):
                left_out.update(ast.walk(node))
                wording += ["GAMES"] * isinstance(node, ast.Assign)
            case _ if node not in left_out and not isinstance(node, ast.expr_context):
                values = (value for _, value in ast.iter_fields(node))
                wording += type(node), *(x for x in values if not isinstance(x, ast.AST | list))
    return wording


def _copies(prints: Prints, bot: Prints) -> bool:
    own = bot[~among(bot, teaching_prints())]  # the tutorial's search is much like minimax
    shared = int(among(own, prints).sum())
    return len(own) >= _TOO_PLAIN and shared >= min(SHARE_OF_A_COPY * len(own), RUNS_OF_A_COPY)
