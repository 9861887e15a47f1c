import contextlib
import shutil
import sqlite3
from random import Random

import pytest
from support import DATA, snapshot

import arena

RELEASE = DATA / "release-1"
FIELD = "run dice.py flaky.py broken.py pair greedy --rounds 40 --seed 2"
SOUND = {1: RELEASE / "runs/killed/whole", 2: DATA / "release-2/runs/swiss/whole"}  # by format


def copy(sh, run):
    shutil.copytree(RELEASE / "inputs", sh.folder, dirs_exist_ok=True)
    return shutil.copytree(run, sh.folder / "moved run?") / "run.sqlite"


def sql(statement):
    def execute(file):
        with contextlib.closing(sqlite3.connect(file)) as database, database:
            database.execute(statement)

    return execute


def edit(change):
    return lambda file: file.write_bytes(change(file.read_bytes()))


IN_EITHER = {
    "text": (edit(lambda data: b"hello" * 99), "not a database"),
    "empty": (edit(lambda data: b""), "not a database"),
    "torn": (edit(lambda data: data[:10_000]), "damaged"),
    "20 bytes short": (edit(lambda data: data[:-20]), "its end is cut off"),
    "scribbled": (edit(lambda data: data[:-4096] + b"\xff" * 2096 + data[-2000:]), "damaged"),
    "foreign": (sql("PRAGMA application_id = 0"), "another program's"),
    "newer": (sql("PRAGMA user_version = 4"), "newer Arena"),
    "no facts": (sql("DELETE FROM facts"), "damaged"),
    "no table": (sql("DROP TABLE matches"), "damaged"),
}
CASES = {(format_, name): case for format_ in (1, 2) for name, case in IN_EITHER.items()} | {
    (1, "stranger"): (sql("UPDATE matches SET player0 = 99 WHERE match = 1"), "its schedule"),
    (1, "winner"): (sql("UPDATE matches SET outcome = 1 - outcome"), "makes no sense"),
    (1, "words"): (sql("UPDATE matches SET points1_0 = 'many' WHERE match = 9"), "garbled"),
    (1, "setting"): (edit(lambda data: data.replace(b"move_time", b"move_tima")), "settings"),
    (2, "row gone"): (sql("DELETE FROM matches WHERE match = 7"), "matches are not the"),
    (2, "renumbered"): (sql("UPDATE matches SET match = 4001 WHERE match = 7"), "checksum"),
    (2, "renamed"): (edit(lambda data: data.replace(b'"picky"', b'"pickx"')), "checksum"),
}


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_bad_database_is_refused_and_left_alone(sh, case):
    (spoil, message), file = CASES[case], copy(sh, SOUND[case[0]])
    spoil(file)
    before = snapshot(file.parent)
    for use in (arena.open_run, arena.resume, lambda run: arena.run(reuse=run, out=sh.folder)):
        with pytest.raises(arena.ArenaError, match=message):
            use(file.parent)
    if case in ((1, "winner"), (2, "row gone")):
        for command in ("report", "export", "replay --match 1"):
            assert message in sh.refusal(command, file.parent, status=1)
    assert snapshot(file.parent) == before


def flipped_copies(file, times):
    whole, rng = file.read_bytes(), Random(1)
    for _ in range(times):
        data = bytearray(whole)
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        file.write_bytes(data)
        yield file.parent


def test_no_flipped_bit_gives_a_wrong_row(sh):
    right, refused = list(arena.open_run(SOUND[2]).matches()), 0
    for run in flipped_copies(copy(sh, SOUND[2]), 60):
        try:
            assert list(arena.open_run(run).matches()) == right
        except arena.ArenaError:
            refused += 1
    assert refused > 10  # the other bits are in space that the file does not use


def test_a_flipped_bit_in_format_1_never_changes_who_won(sh):
    def seats_that_won(run):
        return [match.players.index(match.winner) for match in run.matches() if match.winner]

    right = seats_that_won(arena.open_run(SOUND[1]))
    for run in flipped_copies(copy(sh, SOUND[1]), 60):
        with contextlib.suppress(arena.ArenaError):
            assert seats_that_won(arena.open_run(run)) == right


@pytest.mark.parametrize("command", ["resume", f"{FIELD} --reuse"])
def test_a_changed_move_in_format_1_is_never_given_a_checksum(sh, command):
    file = copy(sh, SOUND[1])
    sql("DELETE FROM matches WHERE match > 300")(file)
    sql("UPDATE matches SET moves1 = moves1 || '1' WHERE match = 15")(file)
    before = snapshot(file.parent)
    assert "match 15 does not follow" in sh.refusal(command, file.parent, status=1)
    assert snapshot(file.parent) == before
