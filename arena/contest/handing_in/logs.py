"""What is kept for each version to read: its check, its tracebacks and what it printed."""

from arena.botside.wire import OUTPUT_LIMIT
from arena.contest.contest import Contest
from arena.referee.journal import BotLogs
from arena.store.logs import PrintLog, as_lines
from arena.text import printable

CHECK, ERRORS, OUTPUT, BY_MOVE = "check", "errors", "output", "by move"
_TITLES = {ERRORS: "Its forfeits on the ladder", OUTPUT: "What it printed"}
# An erased version has no entry, and its last matches must not bring its text back.
_ADD = (
    "INSERT INTO logs SELECT id, ?2, ?3 FROM versions WHERE id = ?1 AND entry IS NOT NULL "
    "ON CONFLICT (version, kind) DO UPDATE SET"
)


def keep_check(contest: Contest, version: int, text: str) -> None:
    text = printable(text[:OUTPUT_LIMIT], keep="\n\t")
    contest.database.run("REPLACE INTO logs VALUES (?, ?, ?)", version, CHECK, text)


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
    by_move = _under(period, BY_MOVE)
    for bot, prints in logs.by_move.items():
        if lines := as_lines(prints, len(_text_of(contest, bot, by_move))):
            contest.database.run(f"{_ADD} text = text || ?3", bot, by_move, lines)


def check_of(contest: Contest, version: int) -> str:
    return _text_of(contest, version, CHECK)


def print_log_of(contest: Contest, version: int, period: int) -> PrintLog:
    kinds = BY_MOVE, _under(period, BY_MOVE)
    return PrintLog("".join(_text_of(contest, version, kind) for kind in kinds))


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
