"""Brings a contest of format 1 up to today's. It runs within one transaction."""

import contextlib
import json
import sqlite3
import tomllib
from pathlib import Path

from arena.contest.settings import FILE
from arena.contest.sheets.people import GROUPS, HEADINGS, PersonColumns
from arena.errors import ArenaError
from arena.spreadsheet import read_sheet
from arena.text import decode

INHERITED = "inherited settings"
EIGHT_BIT = ("windows-1252", "latin-1")  # which format 1 tried in turn, after UTF-8
_NEW = """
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


def upgrade(connection: sqlite3.Connection, folder: Path) -> None:
    for statement in _NEW.split(";"):
        connection.execute(statement)
    _store_ratings_as_shown(connection)
    _place_versions_in_time(connection)
    inherited = {"house_bots": True, **_reading_of_roster(folder)}
    connection.execute("REPLACE INTO facts VALUES (?, ?)", (INHERITED, json.dumps(inherited)))


def _store_ratings_as_shown(connection: sqlite3.Connection) -> None:
    """Format 1 showed each from the first baseline's earliest version, or else the first of all."""
    listed = connection.execute("SELECT json FROM facts WHERE name = 'baselines'").fetchone()
    baseline = next((team for _, team, _ in json.loads(listed[0])["bots"]), 0) if listed else 0
    for (period,) in connection.execute("SELECT DISTINCT period FROM ratings").fetchall():
        [zero] = connection.execute(
            "SELECT coalesce(elo, 0) FROM ratings JOIN versions ON id = version WHERE period = ? "
            "ORDER BY team != ?, version LIMIT 1",
            (period, baseline),
        ).fetchone()
        connection.execute("UPDATE ratings SET elo = elo - ? WHERE period = ?", (zero, period))


def _place_versions_in_time(connection: sqlite3.Connection) -> None:
    """Format 1 counted positions from 1 in each team, so two teams' could not be compared."""
    last: dict[int, float] = {}
    for number, team, time in connection.execute(
        "SELECT id, team, coalesce(submitted_at, seen_at) FROM versions ORDER BY position"
    ).fetchall():
        last[team] = max(time, last.get(team, 0) + 1)
        connection.execute("UPDATE versions SET position = ? WHERE id = ?", (last[team], number))


def _reading_of_roster(folder: Path) -> dict[str, object]:
    """The settings that read it as format 1 did. `arena.toml` is itself saved anew as UTF-8."""
    found: dict[str, object] = {}
    with contextlib.suppress(OSError, ValueError, RecursionError, ArenaError):
        data = (folder / FILE).read_bytes()
        text = decode(data, encoding := _encoding_of(data))
        if encoding != "utf-8":
            (draft := folder / f".{FILE}.new").write_text(text, "utf-8")
            draft.replace(folder / FILE)
        settings = {key.lower(): value for key, value in tomllib.loads(text).items()}
        roster = folder / str(settings.get("roster", "")).strip()
        found["encoding"] = encoding = _encoding_of(roster.read_bytes())
        table = read_sheet(roster, HEADINGS, encoding)
        if PersonColumns(table).team is None and (group := table.column(*GROUPS)) is not None:
            found["team_column"] = table.header.cells[group]
    return found


def _encoding_of(data: bytes) -> str:
    if b"\0" in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    for encoding in ("utf-8", EIGHT_BIT[0]):
        with contextlib.suppress(UnicodeError):
            decode(data, encoding)
            return encoding
    return EIGHT_BIT[1]
