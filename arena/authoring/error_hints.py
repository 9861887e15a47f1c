"""The usual slips, known by the fault that they cause, and the fix for each."""

import re

from arena.authoring import missing_hints
from arena.authoring.belongings import Belongings
from arena.authoring.program_hints import fix_for_program
from arena.entries.candidate import Candidate
from arena.entries.languages import is_program
from arena.sandbox.forfeits import Fault, FaultReason, Slip
from arena.text import printable

_OTHER_GAME = (
    'This looks like a bot for the other game. Say what it plays: add GAMES = ["{}*"] at the top.'
)
_CHANGED_STATE = (
    r"has no setter|can't set attribute|is not writable|'tuple' object does(n't| not) support item"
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
    "Numba took longer to compile than loading may. Compile less, or ask for a longer --load-time."
)
_RUNS_WHILE_LOADING = (
    'The file\'s top level runs when the bot loads. Put test code under: if __name__ == "__main__":'
)
_FIXES = {
    r"EOFError": "A bot cannot use input(): nobody is there to type. Remove it, and return a move.",
    r"returned None;": "play returned None. End every path through it with 'return move'.",
    _CHANGED_STATE: (
        "A state cannot be changed. Use state.apply(move) for the next position, and list(...) for "
        "a copy of a hand or of the legal moves."
    ),
    _FOR_PLAYOFF: _OTHER_GAME.format("playoff"),
    _FOR_COMBINATION: _OTHER_GAME.format("combination"),
    r"has no attribute 'color": "Arena spells it colour.",
    r"State' object is not subscriptable": "A state has no keys: write state.legal_moves.",
    r"State' object has no attribute": (
        "A state has only the attributes in the manual, and takes no new ones. Keep your own notes "
        "in a global."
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


def fix_for(fault: Fault, bot: Candidate, printed: bytes = b"") -> str:
    """Empty if the fault is not one of the usual ones, or already says its fix.

    The bot's files, and what it printed as it failed, tell apart faults that read alike.
    """
    if bot.main and is_program(bot.main):
        return fix_for_program(fault, bot.main)
    own = Belongings(bot)
    for hint in (missing_hints.for_module, missing_hints.for_hidden_name, missing_hints.for_file):
        if fix := hint(fault.detail, own):
            return printable(fix)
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
