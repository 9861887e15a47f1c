"""Seeded garbage for each reader: it is taken or refused, and nothing lands outside the target."""

import contextlib
import json
import tempfile
from random import Random

import pytest
from support import FIRST, notebook_of, tar_of, zip_of

from arena.authoring.check import Verdict
from arena.authoring.submit import BotsFolder, take_in
from arena.entries.discovery import Finder
from arena.errors import ArenaError
from arena.games.registry import load_game
from arena.runs.deals import read_deals
from arena.sandbox.limits import Fault, Limits

pytestmark = [
    pytest.mark.parametrize("cases", [80, pytest.param(250, marks=pytest.mark.slow)]),
    pytest.mark.filterwarnings("ignore:Duplicate name"),
]
PIECES = [
    "a", "Bé", "e\u0301", "王", "bot", ".py", ".zip", ".tar.gz", ".ipynb", "-1", "-", " ", "=",
    "/", "/", "\\", "..", ".", "C:", "_", "_7_", "_LATE_", "_12_345678_", "anon_abcde", "\n",
    "_3_assignsubmission_file", "_assignsubmission_onlinetext", "-submissions", ".git", "\x1b[2J",
    "x" * 130,
]  # fmt: skip


def odd_name(rng):
    return "".join(rng.choices(PIECES, k=rng.randint(1, 7)))


def garbled(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at, size = rng.randrange(len(data) + 1), rng.choice([1, 1, 2, 4, 30])
        piece = rng.choice([rng.randbytes(size), b"\xff" * size, bytes(size), data[:size]])
        data[at : at + rng.choice([size, size, size, 0, 500])] = piece
    return bytes(data)


@pytest.fixture
def take(tmp_path, monkeypatch):
    """Finds the bots in one file and copies them for a check, as `submit` does."""
    scratch, work = tmp_path / "deep/down/scratch", tmp_path / "deep/down/work"
    scratch.mkdir(parents=True)
    work.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def take(name, data):
        (work / name).write_bytes(data)
        before, skipped, copies = set(tmp_path.rglob("*")), [], []

        def check(bots):
            copies.extend(bots)
            assert all(bot.main.is_file() and work / "bots" in bot.main.parents for bot in bots)
            return [Verdict(bot, Limits(), Fault("load", "unchecked")) for bot in bots]

        with (
            contextlib.suppress(ArenaError),
            Finder(work / "bots", print, sorting_out=skipped.append) as finder,
        ):
            keeper = BotsFolder(work / "bots", replace=False, force=False)
            take_in(finder.many([work / name]), skipped, keeper, check)
        assert set(tmp_path.rglob("*")) == before
        return bool(copies)

    return take


def test_garbled_archives(take, cases):
    files = {"a/bot.py": FIRST, "a/é.txt": "x" * 99, "b.py": FIRST}
    files["c.zip"] = zip_of({"bot.py": FIRST})
    sound = {"e.zip": zip_of(files), "e.tar": tar_of(files, "w"), "e.tgz": tar_of(files)}
    rng, taken = Random(1), 0
    for _ in range(cases):
        name = rng.choice([*sound, "e.zip"])
        taken += take(name, garbled(sound[name], rng))
    assert 0 < taken < cases


def test_odd_names_in_archives_and_downloads(take, cases):
    rng, taken = Random(2), 0
    for _ in range(cases):
        authors = ["", "", "A_1_assignsubmission_file/", "B_2_assignsubmission_file_", "c_3_45678_"]
        names = [rng.choice(authors) + odd_name(rng) for _ in range(rng.randint(1, 4))]
        files = {name + rng.choice(["", ".py", "/bot.py"]): FIRST for name in names}
        taken += take(*rng.choice([("e.zip", zip_of(files)), ("e.tgz", tar_of(files))]))
    assert 0 < taken < cases


def test_garbled_notebooks(take, cases):
    rng, taken, sound = Random(3), 0, notebook_of("%time 1", FIRST)
    values = [None, 7, "code", "\ud800", [], [1], {}, {"cells": []}, [["x"]]]
    for _ in range(cases):
        notebook = json.loads(sound)
        part = rng.choice([notebook, *notebook["cells"]])
        part[rng.choice(list(part))] = rng.choice(values)
        forms = [json.dumps(notebook).encode(), garbled(sound.encode(), rng), b"[" * 100_000]
        taken += take("e.ipynb", rng.choice(forms))
    assert 0 < taken < cases


def test_garbled_deals(tmp_path, cases):
    rng, taken, file = Random(4), 0, tmp_path / "deals.csv"
    for _ in range(cases):
        game = load_game(rng.choice(["playoff", "combination"]))
        lines = [game.random_deal(rng).replace(" ", rng.choice(" ,;\t")) for _ in range(2)]
        data = "\n".join(lines).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        file.write_bytes(garbled(data + b"\n" * rng.choice([0, 400]), rng))
        with contextlib.suppress(ArenaError):
            deals = read_deals(str(file), [game], print)
            taken += all(game.start(deal) for deal in deals)
    assert 0 < taken < cases
