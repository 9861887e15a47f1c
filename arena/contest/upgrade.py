"""Brings a contest of an earlier format up to today's. No other module knows of those."""

import contextlib
import shutil
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.botside.wire import LARGEST_OUTPUT_LIMIT
from arena.contest.contest import FEEDBACK
from arena.contest.database import FORMAT, INHERITED, UPGRADED, ContestDatabase
from arena.contest.final.finals import COUNTS, PUBLISHED
from arena.contest.marking.feedback import OUR_FILES
from arena.contest.roster import GROUPS, HEADINGS, PersonColumns
from arena.contest.settings import FILE, stated_in
from arena.errors import ArenaError
from arena.spreadsheet import WORKBOOK_STARTS, read_sheet
from arena.store.logs import PrintLog, as_lines
from arena.text import decode, text_of

_TO_FORMAT_2 = """
CREATE TABLE lineups (
  id INTEGER PRIMARY KEY, team INTEGER NOT NULL REFERENCES teams, key TEXT NOT NULL,
  people TEXT NOT NULL, sender TEXT NOT NULL
);
CREATE INDEX lineups_by_team ON lineups (team);
CREATE TABLE past_teams (digest TEXT PRIMARY KEY, last_lineup INTEGER NOT NULL);
ALTER TABLE teams ADD first_key TEXT NOT NULL DEFAULT '';
ALTER TABLE teams ADD first_name TEXT NOT NULL DEFAULT '';
ALTER TABLE teams ADD from_roster INTEGER NOT NULL DEFAULT 0;
ALTER TABLE versions ADD dated REAL;
ALTER TABLE versions ADD by_hand INTEGER NOT NULL DEFAULT 0;
ALTER TABLE versions ADD note TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD lineup INTEGER NOT NULL DEFAULT 0;
ALTER TABLE versions ADD first_number INTEGER NOT NULL DEFAULT 0;
UPDATE teams SET first_key = key, first_name = name,
  from_roster = id IN (SELECT team FROM people) OR key LIKE 'person %' OR key LIKE 'left %';
INSERT INTO lineups (team, key, people, sender)
  SELECT id, key, (
    SELECT json_group_array(id) FROM (
      SELECT id FROM people WHERE team = teams.id AND place IS NOT NULL ORDER BY id
    )
  ), sender FROM teams JOIN (
    SELECT id AS team, '' AS sender FROM teams UNION SELECT team, coalesce(person, '') FROM versions
  ) ON team = id ORDER BY id;
UPDATE versions SET first_number = number, lineup = (
  SELECT id FROM lineups WHERE team = versions.team AND sender = coalesce(versions.person, '')
)
"""
_TO_FORMAT_3 = """
ALTER TABLE periods ADD fitted_field TEXT;
ALTER TABLE periods ADD matches INTEGER NOT NULL DEFAULT 0;
ALTER TABLE periods ADD seats INTEGER NOT NULL DEFAULT 2;
ALTER TABLE periods ADD lowest REAL;
ALTER TABLE periods ADD highest REAL;
UPDATE periods SET matches = (
  SELECT coalesce(sum(ratings.matches), 0) / 2 FROM ratings WHERE period = periods.id
);
DROP INDEX results_by_opponent;
ALTER TABLE results ADD matches INTEGER NOT NULL DEFAULT 0;
ALTER TABLE results ADD evidence INTEGER NOT NULL DEFAULT 0;
UPDATE results SET matches = wins + draws + losses, evidence = wins + draws + losses;
CREATE INDEX results_by_opponent ON results (period, opponent, wins, draws, losses, matches);
ALTER TABLE ratings ADD pairs INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ratings ADD lead REAL NOT NULL DEFAULT 0;
ALTER TABLE ratings ADD squares REAL NOT NULL DEFAULT 0;
ALTER TABLE ratings ADD score REAL;
ALTER TABLE ratings ADD margin REAL;
ALTER TABLE ratings ADD rests_on INTEGER;
UPDATE ratings SET pairs = wins + draws + losses, lead = wins - losses, squares = wins + losses;
CREATE TABLE plays (
  period INTEGER NOT NULL, digest BLOB NOT NULL, PRIMARY KEY (period, digest)
) WITHOUT ROWID;
CREATE TABLE table_scores (
  period INTEGER NOT NULL, version INTEGER NOT NULL, versions TEXT NOT NULL,
  is_repeat INTEGER NOT NULL, matches INTEGER NOT NULL, forfeits INTEGER NOT NULL,
  scored INTEGER NOT NULL, total REAL NOT NULL, squares REAL NOT NULL,
  PRIMARY KEY (period, version, versions, is_repeat)
) WITHOUT ROWID;
CREATE TABLE appearances (
  team INTEGER NOT NULL, match INTEGER NOT NULL, version INTEGER NOT NULL,
  PRIMARY KEY (team, match, version)
) WITHOUT ROWID;
DROP INDEX matches_by_team0;
DROP INDEX matches_by_team1;
INSERT INTO appearances
  SELECT team0, id, version0 FROM matches UNION ALL SELECT team1, id, version1 FROM matches
  ORDER BY 1, 2;
ALTER TABLE matches RENAME TO old_matches;
CREATE TABLE matches (
  id INTEGER PRIMARY KEY, period INTEGER NOT NULL, played_at REAL NOT NULL,
  versions TEXT NOT NULL, seeds BLOB NOT NULL, record BLOB NOT NULL
)
"""
_TO_FORMAT_4 = """
ALTER TABLE versions ADD comment TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD restores INTEGER;
ALTER TABLE versions ADD author TEXT NOT NULL DEFAULT '';
CREATE TABLE prints (
  version INTEGER NOT NULL, match INTEGER NOT NULL, is_loss INTEGER NOT NULL,
  size INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (version, match)
);
CREATE INDEX prints_by_age ON prints (version, is_loss, match, size);
CREATE TABLE duels (
  id INTEGER PRIMARY KEY AUTOINCREMENT, version INTEGER NOT NULL REFERENCES versions,
  against INTEGER NOT NULL REFERENCES versions, asked_at REAL NOT NULL, status TEXT NOT NULL,
  result TEXT
);
CREATE INDEX duels_by_version ON duels (version);
CREATE INDEX open_duels ON duels (id) WHERE status != 'done'
"""
_MOVED_AT_ONCE = 20_000


def upgrade(database: ContestDatabase, *, may_save: bool) -> list[str]:
    """Within a transaction, so a kill undoes it all. Returns what the organiser should know."""
    found = database.value("PRAGMA user_version")  # another command may have been first
    remarks = []
    if found < 2 or (database.fact(INHERITED) and not database.fact(UPGRADED)):
        remarks = _leave_format_1(database, is_old=found < 2, may_save=may_save)
    if found < 3:
        _leave_format_2(database)
    if found < 4:
        _leave_format_3(database)
    database.run(f"PRAGMA user_version = {FORMAT}")
    return remarks


def _leave_format_3(database: ContestDatabase) -> None:
    """It kept a version's prints in one text, or in one for each period."""
    for statement in _TO_FORMAT_4.split(";"):
        database.run(statement)
    for version, kind in database.tuples(
        "SELECT version, kind FROM logs WHERE kind LIKE 'by move%'"
    ):
        where = "FROM logs WHERE version = ? AND kind = ?", version, kind
        log = PrintLog(database.value(f"SELECT text {where[0]}", *where[1:]))
        for match in log.matches():
            text = as_lines(log.kept_of(match), 0, LARGEST_OUTPUT_LIMIT)
            database.run(
                "REPLACE INTO prints VALUES (?, ?, 0, ?, ?)", version, match, len(text), text
            )
        database.run(f"DELETE {where[0]}", *where[1:])


def _leave_format_2(database: ContestDatabase) -> None:
    """It knew two seats. The matches move a few at a time, so that the file need not double."""
    for statement in _TO_FORMAT_3.split(";"):
        database.run(statement)
    while (first := database.value("SELECT min(id) FROM old_matches")) is not None:
        database.run(
            "INSERT INTO matches SELECT id, period, played_at, json_array(version0, version1), "
            "seeds, record FROM old_matches WHERE id < ?",
            first + _MOVED_AT_ONCE,
        )
        database.run("DELETE FROM old_matches WHERE id < ?", first + _MOVED_AT_ONCE)
    database.run("DROP TABLE old_matches")


def _leave_format_1(database: ContestDatabase, *, is_old: bool, may_save: bool) -> list[str]:
    """Arena 1.2 did only the first part, so the rest is done for a contest that it upgraded too."""
    folder, remarks = database.path.parent, list[str]()
    if is_old:
        for statement in _TO_FORMAT_2.split(";"):
            database.run(statement)
        _store_ratings_as_shown(database)
        _place_versions_in_time(database)
        database.set_fact(INHERITED, {"house_bots": True})
    inherited = database.fact(INHERITED)
    try:
        remarks += _upgrade_files(folder, inherited, is_old=is_old, may_save=may_save)
    except (OSError, ArenaError):
        if is_old and may_save and "encoding" not in inherited:
            raise  # so that it stays in format 1 until its files can be read as they were
    database.set_fact(INHERITED, inherited)
    database.set_fact(UPGRADED, "encoding" not in inherited)
    database.set_fact(FEEDBACK, sorted({*(database.fact(FEEDBACK) or ()), *_feedback_in(folder)}))
    database.run(
        "UPDATE finals SET plan = "
        "json_insert(plan, '$.by', 'trueskill', '$.house_bots', json('true'))"
    )
    if (shown := database.fact(PUBLISHED)) and shown != database.fact(COUNTS):
        database.set_fact(PUBLISHED, None)
        database.insert("events", at=time.time(), who="the upgrade", what="hid the final")
        remarks.append(
            f"Final {shown} is no longer public, since it is not the one that gives the marks. "
            "Choose one with 'arena contest finals --use N', and publish that."
        )
    return remarks


def _store_ratings_as_shown(database: ContestDatabase) -> None:
    """Format 1 showed each from the first baseline's earliest version, or else the first of all."""
    listed = database.fact("baselines") or {"bots": []}
    baseline = next((team for _, team, _ in listed["bots"]), 0)
    for (period,) in database.rows("SELECT DISTINCT period FROM ratings"):
        zero = database.value(
            "SELECT coalesce(elo, 0) FROM ratings JOIN versions ON id = version WHERE period = ? "
            "ORDER BY team != ?, version LIMIT 1",
            *(period, baseline),
        )
        database.run("UPDATE ratings SET elo = elo - ? WHERE period = ?", zero, period)


def _place_versions_in_time(database: ContestDatabase) -> None:
    """Format 1 counted positions from 1 in each team, so two teams' could not be compared."""
    last: dict[int, float] = {}
    select = "SELECT id, team, coalesce(submitted_at, seen_at) FROM versions ORDER BY position"
    for number, team, when in database.rows(select):
        last[team] = max(when, last.get(team, 0) + 1)
        database.update("versions", number, position=last[team])


def _upgrade_files(
    folder: Path, inherited: dict[str, Any], *, is_old: bool, may_save: bool
) -> Iterator[str]:
    """Format 1 guessed encodings, and the column of teams. `inherited` gains what it guessed."""
    data = (folder / FILE).read_bytes()
    encoding = _encoding_of(data) if is_old else "utf-8"
    stated = stated_in(text := text_of(FILE, data, encoding))
    if encoding != "utf-8" and may_save:
        yield _save_anew(folder / FILE, text)
    was_guessed = is_old or inherited.get("encoding", "utf-8") != "utf-8"
    if was_guessed and stated.get("roster") and "encoding" not in stated:
        data = (roster := folder / stated["roster"]).read_bytes()
        encoding = _encoding_of(data)
        table = read_sheet(roster, HEADINGS, encoding)
        inherited["encoding"] = encoding
        group = table.column(*GROUPS)
        if is_old and PersonColumns(table).team is None and group is not None:
            inherited["team_column"] = table.header.cells[group]
        if not may_save:
            return
        if encoding != "utf-8" and not data.startswith(WORKBOOK_STARTS):
            yield _save_anew(roster, decode(data, encoding))
    inherited.pop("encoding", None)


def _encoding_of(data: bytes) -> str:
    if b"\0" in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    for encoding in ("utf-8", "windows-1252"):
        with contextlib.suppress(UnicodeError):
            decode(data, encoding)
            return encoding
    return "latin-1"


def _save_anew(path: Path, text: str) -> str:
    """With a byte-order mark, by which Excel knows it."""
    draft = path.resolve().with_name(f".{path.name}.new")
    draft.write_bytes(text.encode("utf-8-sig"))
    shutil.copymode(path, draft)
    draft.replace(path.resolve())
    return f"Saved {path.name} anew as UTF-8, since Arena no longer guesses an encoding."


def _feedback_in(folder: Path) -> Iterator[str]:
    """Format 1 kept no list of it, which erasing a person needs."""
    for file in folder.glob("*/*/feedback.txt"):
        with contextlib.suppress(OSError):
            if file.parts[-3] != "entries" and b": feedback for " in file.read_bytes():
                yield str(file.parent.relative_to(folder))
    for file in folder.glob("*.zip"):
        with contextlib.suppress(zipfile.BadZipFile, OSError):
            with zipfile.ZipFile(file) as archive:
                names = {name.rpartition("/")[2] for name in archive.namelist()}
            if "feedback.txt" in names and all(map(OUR_FILES.fullmatch, names)):
                yield file.name
