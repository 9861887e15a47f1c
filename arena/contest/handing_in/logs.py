"""What is kept for each version to read: its check, its tracebacks and what it printed."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container

from arena.botside.wire import OUTPUT_LIMIT, PrintLimit
from arena.contest.contest import Contest
from arena.referee.journal import BotLogs, Printed
from arena.store.logs import WHOLE_MATCH, PrintLog, as_lines
from arena.text import printable

CHECK, CLUES, ERRORS, OUTPUT = "check", "clues", "errors", "output"
PRINTS = PrintLimit(2**15, each_match=True)
# What a version keeps of its newest losses, and of its newest other matches.
_ROOM, _LEAST_SIZE = {True: 24 * PRINTS.size, False: 12 * PRINTS.size + 2**13}, 2**11
_GONE = "Prints are kept only for a version's newest losses, and its newest other matches."
_TITLES = {ERRORS: "Its forfeits on the ladder", OUTPUT: "What it printed"}
# An erased version has no entry, and its last matches must not bring its text back.
_ADD = (
    "INSERT INTO logs SELECT id, ?2, ?3 FROM versions WHERE id = ?1 AND entry IS NOT NULL "
    "ON CONFLICT (version, kind) DO UPDATE SET"
)


def keep_check(contest: Contest, version: int, story: str, clues: str = "") -> None:
    for kind, text in (CHECK, story), (CLUES, clues):
        kept = printable(text[:OUTPUT_LIMIT], keep="\n\t")
        contest.database.run("REPLACE INTO logs VALUES (?, ?, ?)", version, kind, kept)


def keep_logs(contest: Contest, period: int, logs: BotLogs) -> None:
    """Each kind has its own allowance, so that a flood of output hides no traceback."""
    texts = [(bot, OUTPUT, data.decode("utf-8", "replace")) for bot, data in logs.output.items()]
    texts += [(bot, ERRORS, text) for bot, text in logs.tracebacks.items()]
    contest.database.run_many(
        f"{_ADD} text = substr(text || ?3, 1, {OUTPUT_LIMIT}) WHERE length(text) < {OUTPUT_LIMIT}",
        [
            (bot, _under(period, kind), printable(text, keep="\n\t")[:OUTPUT_LIMIT])
            for bot, kind, text in texts
        ],
    )


def keep_prints(contest: Contest, logs: list[BotLogs], losses: Container[tuple[int, int]]) -> None:
    """`losses` has each version with a match that it lost."""
    by_match: defaultdict[tuple[int, int], list[Printed]] = defaultdict(list)
    for version, prints in (item for each in logs for item in each.by_move.items()):
        for each in prints:
            by_match[version, each.match].append(each)
    rows, room = [], Counter[tuple[int, bool]]()
    for key in sorted(by_match, reverse=True):
        if room[kind := (key[0], key in losses)] < _ROOM[kind[1]]:  # or it would go at once
            text = as_lines(by_match[key], 0, PRINTS.size)
            rows.append((*key, kind[1], max(len(text), _LEAST_SIZE), text))
            room[kind] += rows[-1][3]
    contest.database.run_many(
        "REPLACE INTO prints SELECT id, ?2, ?3, ?4, ?5 FROM versions "
        "WHERE id = ?1 AND entry IS NOT NULL",
        rows,
    )
    contest.database.run_many(
        "DELETE FROM prints WHERE version = ?1 AND match IN (SELECT match FROM ("
        "SELECT match, sum(size) OVER (ORDER BY match DESC) AS so_far FROM prints "
        "WHERE version = ?1 AND is_loss = ?2) WHERE so_far > ?3)",
        [(version, is_loss, _ROOM[is_loss]) for version, is_loss in room],
    )


def check_of(contest: Contest, version: int) -> str:
    return _text_of(contest, version, CHECK)


def clues_of(contest: Contest, version: int) -> str:
    return _text_of(contest, version, CLUES)


def matches_with_prints(contest: Contest, version: int) -> list[int]:
    select = "SELECT match FROM prints WHERE version = ? ORDER BY match"
    return [match for (match,) in contest.database.tuples(select, version)]


def prints_of(contest: Contest, version: int, match: int, kept: list[int]) -> list[Printed]:
    """With a remark if it printed in later matches, and none of this one's is here."""
    if (at := bisect_left(kept, match)) == len(kept):
        return []
    if kept[at] != match:
        return [Printed(match, WHOLE_MATCH, WHOLE_MATCH, _GONE)]
    select = "SELECT text FROM prints WHERE version = ? AND match = ?"
    return PrintLog(contest.database.value(select, version, match) or "").kept_of(match)


def log_of(contest: Contest, version: int) -> str:
    """Its check, and what it did under today's rules."""
    database, period = contest.database, contest.period
    kept = dict(database.tuples("SELECT kind, text FROM logs WHERE version = ?", version))
    sections = [("Its check", kept.get(CHECK))]
    played = dict(
        database.tuples("SELECT period, forfeits FROM ratings WHERE version = ?", version)
    )
    for kind, title in _TITLES.items():
        # An earlier release kept one text for all rules.
        if played.keys() <= {period}:
            sections.append((title, kept.get(kind)))
        elif period in played and (kind == OUTPUT or played[period]):
            sections.append((f"{title}, perhaps under other rules than today's", kept.get(kind)))
        sections.append((title, kept.get(_under(period, kind))))
    end = f"\n--- no more is kept than {OUTPUT_LIMIT >> 10} KB"
    return "\n".join(
        f"=== {title}\n{text.rstrip()}{end * (len(text) >= OUTPUT_LIMIT)}\n"
        for title, text in sections
        if text
    )


def _under(period: int, kind: str) -> str:
    return f"{kind} {period}"


def _text_of(contest: Contest, version: int, kind: str) -> str:
    select = "SELECT text FROM logs WHERE version = ? AND kind = ?"
    return contest.database.value(select, version, kind) or ""
