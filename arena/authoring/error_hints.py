"""The usual slips, known by the fault that they cause, and the fix for each."""

import re

from arena.sandbox.forfeits import Fault

_OTHER_GAME = (
    'This looks like a bot for the other game. Say what it plays: add GAMES = ["{}*"] at the top.'
)
_CHANGED_STATE = (
    r"has no setter|can't set attribute|is read-only|'tuple' object does(n't| not) support item"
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
_FIXES = {
    r"No module named '([\w]+)": (
        "'{0}' is not installed. If it is your own file, put it beside bot.py and enter "
        "their folder. Otherwise install it where Arena runs: pip install {0}"
    ),
    r"EOFError": "A bot cannot use input(): nobody is there to type. Remove it, and return a move.",
    r"returned None;": "play returned None. End every path through it with 'return move'.",
    _CHANGED_STATE: (
        "A state cannot be changed. Use state.apply(move) for the next position, and list(...) for "
        "a copy of a hand or of the legal moves."
    ),
    _FOR_PLAYOFF: _OTHER_GAME.format("playoff"),
    _FOR_COMBINATION: _OTHER_GAME.format("combination"),
    r"has no attribute 'color": "Arena spells it colour.",
    r"^load: NameError: name 'state'": (
        "Arena calls play, and gives it the state. Remove the call, or any use of state outside it."
    ),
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
    r"^illegal-move": "Return one of state.legal_moves: not its index, a list or a new state.",
    r"^load: (?:SystemExit|used more|slept)": (
        "The file's top level runs when the bot loads. Put test code under: "
        'if __name__ == "__main__":'
    ),
    r"^timeout: used": "Search less deeply, or stop when arena.time_left() runs low.",
    r"^timeout: slept": "Remove sleeps and waits: a bot should think, and answer.",
    r"PermissionError": (
        "A bot is confined. It may read its own entry and write in its working folder, and may not "
        "start a process or use the network."
    ),
    r"FileNotFoundError": "To bring data, put it in a folder beside bot.py and enter the folder.",
    r"RecursionError": "A function calls itself without end. Stop at state.is_over, or at a depth.",
    r"^memory": "Keep less: bound any cache, as with functools.lru_cache(maxsize=100_000).",
}


def fix_for(fault: Fault) -> str:
    """Empty if the fault is not one of the usual ones, or already says its fix."""
    text = f"{fault.reason}: {fault.detail}"
    for pattern, fix in _FIXES.items():
        if found := re.search(pattern, text):
            return fix.format(*found.groups())
    return ""
