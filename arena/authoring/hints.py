"""The usual slips, known by the fault that they cause, and the fix for each.

Advice in [[double brackets]] is for whoever runs Arena, and is kept from a contest's entrants.
"""

import contextlib
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath

import arena
from arena.entries import packages
from arena.entries.candidate import Candidate
from arena.entries.files import SOURCES, BadEntry, entry_files, start_of
from arena.entries.languages import is_program, language_of
from arena.errors import suggest
from arena.sandbox.limits import Fault, FaultReason, Slip
from arena.text import printable

_DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "cv2": "opencv-python",
    "PIL": "pillow",
    "yaml": "pyyaml",
}
# PyPI has strangers' packages under many of these names.
_HOMELY = re.compile(
    r"my_?\w*|\w*(?:util|helper|bot|agent|player|strateg|heuristic|constant)(?:s|y|ies)?\d*"
    r"|main|src|lib|common|config|settings|tools|models?|search|engine|game|logic|train|network"
    r"|eval(?:uate|uation)?|minimax|mcts|weights|data|_entry",
    re.I,
)
_MISSING_MODULE = re.compile(r"(?:No module named|[Ss]tandard library module) '([\w.]+)'")
_MISSING_FILE = re.compile(r"No such file or directory: (['\"])(?P<path>.*?)(\1|\.\.\.)( |$)")
_MISSING_FOR_NUMPY = re.compile(r"FileNotFoundError: (?P<path>.*) not found")
# How each language flushes its answer, and how it writes to its log.
_WAYS = {
    "c": ("fflush(stdout)", "fprintf(stderr, ...)"),
    "cpp": ("std::endl", "std::cerr"),
    "rust": ("stdout().flush()", "eprintln!"),
    "go": ("your writer's Flush()", "fmt.Fprintln(os.Stderr, ...)"),
    "java": ("System.out.flush()", "System.err"),
    "javascript": ("console.log", "console.error"),
}
_DEBUGGING = "Standard output is for answers alone, so print anything else with {log}."
_PROGRAM_BY_SLIP = {
    Slip.ASLEEP: (
        "Its answer never came. End each answer with a newline, and flush it with {flush}. "
        "Answer 'arena' with 'ready', and each 'go' with a move, and do not sleep."
    ),
    Slip.NOT_READY: f"Its first line must be 'ready'. {_DEBUGGING}",
    Slip.LONG_LINE: f"End each answer with a newline. {_DEBUGGING}",
    Slip.QUIT: "It must not end by itself. Keep reading lines until there are none.",
}
_PROGRAM_FIXES = {
    r"Segmentation fault": (
        "Look for an index out of range, a null pointer or endless recursion. "
        "Past the limit on memory, malloc gives a null pointer."
    ),
    r"StackOverflowError": "A method calls itself without end. Check when your search stops.",
}
_PROGRAM_BY_REASON: dict[str, str] = {
    FaultReason.ILLEGAL_MOVE: (
        f"Answer each 'go' with just one of the moves after 'legal'. {_DEBUGGING}"
    ),
    FaultReason.TIMEOUT: "Search less deeply, or stop before the milliseconds after 'go' are up.",
    FaultReason.MEMORY: "Keep less: bound any table, and free what you no longer need.",
}
_BUILD_FIXES = {
    r"GOPROXY=off|go\.sum entry|no required module|unresolved (import|module)"
    r"|undeclared crate|package \S+ does not exist": (
        "Arena downloads nothing. If that is a library, put its source in your entry, or do "
        "without it. If it is your own code, hand that in too, and check its name."
    ),
    r"requires go >=|invalid go version": "Lower the go line in go.mod to the organiser's version.",
    r"No such file": "Hand in that file too, and spell its name exactly: capitals matter on Linux.",
}
_OTHER_GAME = (
    'This looks like a bot for the other game. Say what it plays: add GAMES = ["{}*"] at the top.'
)
_CHANGED_STATE = (
    r"has no setter|can't set attribute|is not writable|cannot assign to field"
    r"|'tuple' object does(n't| not) support item"
    r"|'(tuple|frozenset)' object has no attribute "
    r"'(append|remove|pop|sort|add|extend|insert|reverse|clear)'"
    r"|State' object has no attribute '\w+' and no __dict__"
)
_FOR_PLAYOFF = (
    r"'CombinationState' object has no attribute '(?:row|privileges)'|'(?:Move|Card)' and 'int'"
    r"|'int' and '(?:Move|Card)'|returned (?:[1-9]|10); the legal moves were \w+@"
)
_FOR_COMBINATION = (
    r"'PlayoffState' object has no attribute '(?:piles|colours|face_down)'"
    r"|'(?:int|str)' object has no attribute '(?:card|position|value|colour)'"
    r"|returned \w+@\w+; the legal moves were \d+(?:,|$)"
)
_CLASS_WITH_PLAY = re.compile(r"The class (\w{1,80}) has a method named play")
_NUMBA_IN_A_MOVE = (
    "Numba compiles a function when it is first called, which takes longer than a move. Compile "
    "while loading: call each one at the end of your file, with arguments of the types it will get."
)
_NUMBA_WHILE_LOADING = (
    "Numba took longer to compile than loading may. Compile less[[, or raise --load-time]]."
)
_RUNS_WHILE_LOADING = (
    'The file\'s top level runs when the bot loads. Put test code under: if __name__ == "__main__":'
)
_FIXES = {
    r"EOFError": "A bot cannot use input(): nobody is there to type. Remove it, and return a move.",
    r"returned None;": "play returned None. End every path through it with 'return move'.",
    r"the legal moves were \d+ \(": "Return a move's number, and not its name.",
    _CHANGED_STATE: (
        "A state cannot be changed. Use state.apply(move) for the next position, and list(...) for "
        "a copy of a hand or of the legal moves."
    ),
    _FOR_PLAYOFF: _OTHER_GAME.format("playoff"),
    _FOR_COMBINATION: _OTHER_GAME.format("combination"),
    r"SimpleNamespace' object (?:has no attribute|is not subscriptable)": (
        "This game has secrets, so a state has only player, legal_moves and your view, all as "
        "attributes. It has no apply. Print it to see what it holds."
    ),
    r"object has no attribute '(?:history|deal|hand_number|earlier_scores|game)'": (
        "In a game in one file, a state has only what that file gives its positions."
    ),
    r"has no attribute 'color": "Arena spells it colour.",
    r"State' object is not subscriptable": "A state has no keys: write state.legal_moves.",
    r"State' object has no attribute": (
        "A state has only the attributes in the manual, and takes no new ones. Keep your own notes "
        "in a global.[[ If your bot is for another game, name that game or its file with --game.]]"
    ),
    r"'(?:tuple|int|bool)' object is not callable": (
        "legal_moves, scores, player and is_over are attributes: leave out the ()."
    ),
    r"returned <coroutine": "play is 'async def': remove 'async', and return the move.",
    r"TypeError: [\w.]*play\(\) (?:takes|missing)": (
        "play must take exactly one argument: write 'def play(state):'."
    ),
    r"PermissionError": (
        "A bot is confined. It may read and write its own files, and may not start a process, make "
        "a link or use the network. For work in parallel, use ThreadPoolExecutor."
    ),
    r"attempt to write a readonly database": (
        "A large database is opened for reading unless you ask for more. Write: "
        'sqlite3.connect("file:NAME?mode=rw", uri=True)'
    ),
    r"Can't get attribute '(\w+)' on <module '__main__'": (
        "The pickle needs the class {0}. Define or import it in your main file, before loading."
    ),
    r"NameError: name 'get_ipython'": "There is no notebook here. Remove the use of get_ipython.",
    r"FileNotFoundError": "To bring data, put it in a folder with your bot, and enter that folder.",
    r"RecursionError": "A function calls itself without end. Stop at state.is_over, or at a depth.",
}
_WHILE_LOADING = {
    r"^NameError: name 'state'": (
        "Arena calls play, and gives it the state. Remove the call, or any use of state outside it."
    ),
    r"^SystemExit": _RUNS_WHILE_LOADING,
}
_BY_SLIP = {
    Slip.TOO_SLOW: "Search less deeply, or stop when arena.time_left() runs low.",
    Slip.ASLEEP: "Remove sleeps and waits: a bot should think, and answer.",
}
_BY_REASON: dict[str, str] = {
    FaultReason.ILLEGAL_MOVE: (
        "Return one of state.legal_moves: not its index, a list or a new state."
    ),
    FaultReason.MEMORY: "Keep less: bound any cache, as with functools.lru_cache(maxsize=100_000).",
}


class Belongings:
    def __init__(self, bot: Candidate) -> None:
        self._entered = bot.home or bot.main  # None for an installed bot
        self.is_lone = bool(bot.main and not bot.home)
        self.main = bot.main.name if bot.main else "bot.py"
        self._files: list[Path] = []
        with contextlib.suppress(BadEntry, OSError):
            self._files = entry_files(self._entered) if self._entered else []
        # From the entry's root.
        self.names = [file.relative_to(bot.home or file.parent).as_posix() for file in self._files]

    def left_behind(self, *names: str) -> str:
        """The first of these that lies beside what was entered, in any case of letters."""
        if self._entered:
            wanted = {name.casefold() for name in names}
            with contextlib.suppress(OSError):
                for path in sorted(self._entered.absolute().parent.iterdir()):
                    if path.name.casefold() in wanted and path.name != self._entered.name:
                        return path.name
        return ""

    def imports(self, module: str) -> bool:
        statement = re.compile(rf"\b(?:import|from) {module}\b")
        with contextlib.suppress(OSError):
            sources = (file for file in self._files if file.suffix.lower() in SOURCES)
            return any(statement.search(start_of(file)) for file in sources)
        return False


def for_module(detail: str, own: Belongings) -> str:
    if "attempted relative import" in detail:
        return "A relative import needs its package. Enter the folder that holds the whole package."
    if not (found := _MISSING_MODULE.search(detail)):
        return ""
    module = found[1]
    top, last = module.partition(".")[0], module.rpartition(".")[2]
    if fix := _hidden_module(top, own):
        return fix
    places = _modules(own)
    for name, place in places:
        if name != last and name.casefold() == last.casefold():
            return f"Your module is called {name}, not {last}. Capitals matter here: change one."
        if name == last and place != module:
            return f"{last} is in another folder of your entry. Import it as {place}."
    if beside := own.left_behind(f"{top}.py", top):
        return _left_behind(beside, own)
    if top in sys.stdlib_module_names:
        return f"The standard library has no {module} on this system. Do without it."
    if module == "google" or module.startswith(("google.colab", "IPython", "ipywidgets")):
        return f"{module} belongs to the notebook. Remove the lines that use it."
    if top != module and _is_installed(top):
        return f"The installed {top} has no {module}. Check the spelling, and its version."
    bring = f"put it beside {own.main} and enter their folder"
    if top != module or _HOMELY.fullmatch(top) or top in dict(places):
        return f"{last}.py is not in your entry. Check the spelling, or {bring}."
    return (
        f"'{top}' is not installed. If it is your own file, {bring}. "
        "Otherwise do without it, or ask the organiser to add it."
        f"[[ To install it where Arena runs: pip install {_DISTRIBUTIONS.get(top, top)}]]"
    )


def for_hidden_name(detail: str, own: Belongings) -> str:
    found = re.search(r"cannot import name '\w+' from '(\w+)'|module '(\w+)' has no attr", detail)
    return _hidden_module(found[1] or found[2], own) if found else ""


def for_file(detail: str, own: Belongings) -> str:
    if not (found := _MISSING_FILE.search(detail) or _MISSING_FOR_NUMPY.search(detail)):
        return ""
    written = found["path"]
    path = PurePosixPath(re.sub(r"\\+", "/", written))
    namesakes = [name for name in own.names if _ends_with(name, path.name)]
    if written.startswith(("/", ".../", "~")) or path.as_posix()[1:3] == ":/":
        instead = f'"{namesakes[0]}"' if namesakes else "a relative path, and put it in your entry"
        return f"That path exists only on your own computer. Open the file by {instead}."
    if "\\" in written:
        return (
            'Only Windows reads a backslash in a path. Write "/" instead, which works everywhere.'
        )
    for name in namesakes:
        if _ends_with(name, str(path)) and not f"/{name}".endswith(f"/{path}"):
            return f"Your file is called {name}, not {path}. Capitals matter here: change one."
    if namesakes:
        return f'Paths start from your entry\'s top folder. Open the file by "{namesakes[0]}".'
    if own.is_lone and path.parts and (beside := own.left_behind(path.parts[0])):
        return _left_behind(beside, own)
    if ".." in path.parts:
        return "That path leads out of your entry. Enter the folder that holds the file too."
    if hidden := [part for part in path.parts if part.startswith(".")]:
        return (
            f"A name that begins with a dot is left out of an entry, unless your code has it in "
            f'quotes. Write "{hidden[0]}" in full, or rename it, and enter its folder.'
        )
    return (
        f"{path} is not in your entry. To read it, put it in a folder with {own.main} and enter "
        "that folder. To write it, make its folder first."
    )


def _ends_with(name: str, tail: str) -> bool:
    return f"/{name}".casefold().endswith(f"/{tail}".casefold())


def _modules(own: Belongings) -> list[tuple[str, str]]:
    """Each module and package of the entry: its own name, and its dotted one from the root."""
    paths = [name.removesuffix(".py").split("/") for name in own.names if name.endswith(".py")]
    chains = [parts[:length] for parts in paths for length in range(1, len(parts) + 1)]
    return [(chain[-1], ".".join(chain)) for chain in sorted(chains, key=len)]


def _hidden_module(module: str, own: Belongings) -> str:
    """Whichever of the two Python gave, the author meant the other."""
    is_taken = module == "arena" or module in sys.stdlib_module_names or _is_installed(module)
    if is_taken and own.main != f"{module}.py":
        for name in own.names:
            if f"/{name}".endswith((f"/{module}.py", f"/{module}/__init__.py")):
                owner = "Arena itself" if module == "arena" else "a module that Python already has"
                return f"Your {name} has the same name as {owner}. Rename it, and its imports."
    return ""


def _is_installed(module: str) -> bool:
    """For a bot. Our own path may also hold the author's folder."""
    spec = PathFinder.find_spec(module, packages.site_folders())
    return bool(spec and spec.origin) or module in packages.outside_packages()


def _left_behind(name: str, own: Belongings) -> str:
    entered = f"{own.main} was entered alone" if own.is_lone else "it is outside the entry's folder"
    return f"{name} was left behind: {entered}. Enter a folder that holds them both."


def fix_for_program(fault: Fault, main: Path) -> str:
    language = language_of(main)
    flush, log = _WAYS[language.name] if language else ("your language's flush", "standard error")
    fixes = _BUILD_FIXES if fault.slip == Slip.DOES_NOT_BUILD else _PROGRAM_FIXES
    known = (fix for pattern, fix in fixes.items() if re.search(pattern, fault.detail))
    if fault.reason == FaultReason.LOAD and fault.slip == Slip.TOO_SLOW:
        return "Do less before answering 'ready'[[, or raise --load-time]]."
    fix = _PROGRAM_BY_SLIP.get(fault.slip) or next(known, _PROGRAM_BY_REASON.get(fault.reason, ""))
    return fix.format(flush=flush, log=log)


def worded(advice: str, *, for_entrant: bool) -> str:
    return re.sub(r"\[\[(.*?)\]\]", "" if for_entrant else r"\1", advice)


def _attribute_meant(detail: str, state: object) -> str:
    """Of the state that the bot was given, of a move or its card, or of Arena's module."""
    found = re.search(r"(?:'(\w+)' object|module '(arena)') has no attribute '(\w+)'", detail)
    if not found or re.search(f"{_FOR_PLAYOFF}|{_FOR_COMBINATION}|{_CHANGED_STATE}", detail):
        return ""
    move = next(iter(getattr(state, "legal_moves", ())), None)
    kinds = [
        each
        for each in (state, move, getattr(move, "card", None))
        if type(each).__name__.endswith(found[1] or " ")
    ]
    names = (
        dir(arena) if found[2] else [name for each in kinds for name in dir(each) if name[0] != "_"]
    )
    return suggest(found[3], names).strip()


def fix_for(fault: Fault, bot: Candidate, printed: bytes = b"", state: object = None) -> str:
    """Empty if the fault is not one of the usual ones, or already says its fix.

    The bot's files, what it printed and the state that it had tell apart faults that read alike.
    """
    if bot.main and is_program(bot.main):
        return fix_for_program(fault, bot.main)
    own = Belongings(bot)
    for hint in (for_module, for_hidden_name, for_file):
        if fix := hint(fault.detail, own):
            return printable(fix)
    if fix := _attribute_meant(fault.detail, state):
        return fix
    is_loading = fault.reason == FaultReason.LOAD
    if fault.slip == Slip.TOO_SLOW and _was_compiling(own, printed):
        return _NUMBA_WHILE_LOADING if is_loading else _NUMBA_IN_A_MOVE
    if fault.slip in _BY_SLIP:
        return _RUNS_WHILE_LOADING if is_loading else _BY_SLIP[fault.slip]
    if found := _CLASS_WITH_PLAY.match(fault.traceback):
        return f"Arena calls a function, not a class. Add at the end: play = {found[1]}().play"
    for pattern, fix in (_WHILE_LOADING | _FIXES if is_loading else _FIXES).items():
        if found := re.search(pattern, fault.detail):
            return fix.format(*found.groups())
    return _BY_REASON.get(fault.reason, "")


def _was_compiling(own: Belongings, printed: bytes) -> bool:
    """A bot that is stopped prints where it was. One that answers just too late does not."""
    _, stopped, stack = printed.partition(b"(most recent call first)")
    return bool(re.search(rb"/(numba|llvmlite)/", stack)) if stopped else own.imports("numba")
