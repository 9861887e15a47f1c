"""The usual slips of a bot that speaks the line protocol, and the fix for each."""

import re
from pathlib import Path

from arena.entries.languages import language_of
from arena.sandbox.forfeits import Fault, FaultReason, Slip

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
        "Past --memory, malloc gives a null pointer."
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


def fix_for_program(fault: Fault, main: Path) -> str:
    language = language_of(main)
    flush, log = _WAYS[language.name] if language else ("your language's flush", "standard error")
    fixes = _BUILD_FIXES if fault.slip == Slip.DOES_NOT_BUILD else _PROGRAM_FIXES
    known = (fix for pattern, fix in fixes.items() if re.search(pattern, fault.detail))
    if fault.reason == FaultReason.LOAD and fault.slip == Slip.TOO_SLOW:
        return "Do less before answering 'ready', or ask for a longer --load-time."
    fix = _PROGRAM_BY_SLIP.get(fault.slip) or next(known, _PROGRAM_BY_REASON.get(fault.reason, ""))
    return fix.format(flush=flush, log=log)
