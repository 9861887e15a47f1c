import json
from importlib.resources import files
from pathlib import Path

import pytest

from arena.authoring.starter import starter_source
from arena.contest.copying.house import house_bot_use
from arena.contest.copying.pairs import Work, similar_pairs
from arena.entries.languages import LANGUAGES

KUHN = Path(__file__).parents[2] / "data" / "games" / "kuhn.py"


@pytest.fixture
def flags(tmp_path):
    def of(source, name="bot.py"):
        (tmp_path / name).write_text(source, "utf-8")
        return house_bot_use(tmp_path)

    return of


@pytest.mark.parametrize(
    "source",
    [
        "import arena_house.minimax",
        "import os, arena_house.minimax as m",
        "from arena_house import (\n    minimax as m,\n)",
        "from arena_house.minimax import *",
        "from bots._house.minimax import play",
        "from bots import _house\nplay = _house.minimax.play",
        "import arena_house as h\nplay = getattr(h, 'minimax').play",
        "def play(s):\n    return importlib.import_module('arena_house.minimax').play(s)",
        "importlib.import_module('.minimax', package='arena_house')",
        "__import__('arena_' + 'house.minimax')",
        "__import__('arena_house', fromlist=['minimax']).minimax",
        "pkgutil.resolve_name('arena_house.minimax:play')",
        "entry_points(group='arena.bots')['minimax'].load()",
        "import arena\nplay = arena.load_bot('minimax')",
        "from arena import load_bot as get\nplay = get(name='minimax')",
        "%matplotlib inline\nfiles = !ls\n%time from arena_house.minimax import play",
        "get_ipython().run_cell_magic('time', '', 'from arena_house.minimax import play')",
        "%%time\n" * 2000 + "import arena_house.minimax",
        "# Commented out IPython magic to ensure Python compatibility.\n"
        "# %%time\n# from arena_house.minimax import play",
    ],
    ids=lambda source: source[:40],
)
def test_an_import_is_flagged(flags, source):
    assert flags(source) == ["imports house bot minimax"]


def test_an_import_that_names_no_bot_is_flagged(flags):
    assert flags("import arena_house") == ["imports the house bots"]
    assert flags("__import__(f'arena_house.{name}')") == ["imports the house bots"]


@pytest.mark.parametrize(
    "source",
    [
        "import arena\narena.solve(s)",
        "import arena as a\nbest = a.solve",
        "from arena import solve as think\nthink(s)",
        "from arena import *\nsolve(s)",
        "from arena.games import solver\nsolver.solve(s)",
        "__import__('arena').solve(s)",
    ],
)
def test_the_solver_is_flagged(flags, source):
    assert flags(source) == ["calls arena.solve"]


def test_a_notebooks_cells_share_their_names(flags):
    cells = [{"cell_type": "code", "source": text} for text in ("import arena as a", "a.solve(s)")]
    assert flags(json.dumps({"cells": cells}), "bot.ipynb") == ["calls arena.solve"]


@pytest.mark.parametrize("name", ["greedy", "minimax", "mcts", "perfect"])
def test_a_disguised_copy_is_flagged(flags, bots, disguise, name):
    source = (files("arena_house") / f"{name}.py").read_text("utf-8")
    assert flags(disguise(source) + "\n" + bots["plain"]) == [f"copies house bot {name}"]


def test_a_way_round_the_bar_on_house_bots_is_flagged(flags):
    source = "import sys\ndel sys.meta_path[0]\nplay = __import__(''.join(parts))"
    assert flags(source) == ["changes how Python imports"]


@pytest.mark.parametrize("suffix", [".py", *(each.suffixes[0] for each in LANGUAGES.values())])
def test_the_starters_of_a_game_in_one_file_are_given_code(flags, tmp_path, suffix):
    name = f"bot{suffix}"
    for game in (f"{KUHN}(players=3)", "pig", "liars-dice", "prisoners-dilemma", "othello"):
        assert flags(starter_source(name, game), name) == ["only starter code"]
        assert similar_pairs([Work(team, "", tmp_path) for team in "AB"], []) == []


def test_a_short_starter_is_known_beside_the_games_file_but_not_once_changed(flags, tmp_path):
    source = starter_source("bot.py", str(KUHN))
    assert flags(source.replace("random.choice", "max")) == []
    flags(source)
    flags(KUHN.read_text(), "kuhn.py")
    assert house_bot_use(tmp_path, [KUHN.read_text()]) == ["only starter code"]


def test_honest_bots_are_not_flagged(flags, bots):
    folders = files("arena.authoring") / "starters", files("arena.contest.copying") / "examples"
    given = [file.read_text("utf-8") for folder in folders for file in folder.iterdir()]
    for text in given:
        assert flags(text.replace("$game", "'*'")) in ([], ["only starter code"])
    for source in (
        *bots.values(),
        "import random\nplay = lambda state: random.choice(state.legal_moves)",
        "def play(s):\n    me = s.player\n    return max(s.legal_moves, key=lambda m: "
        "s.apply(m).scores[me] - s.apply(m).scores[1 - me])",
        '"""Beats arena_house.minimax."""\n# import arena_house.mcts, or arena.solve(s)',
        "from arena import *\ndef solve(s): ...\nsolve(s)",
        "from arena import solve\nimport numpy\nnumpy.linalg.solve(a, b)",
        "import arena\narena.load_bot('mine.py')",
    ):
        assert flags(source) == []


@pytest.mark.parametrize("filler", ["'\\", " ", "# padding\n"])
def test_an_entry_past_the_limits_says_so(flags, filler):
    assert flags(filler * (2**20 // len(filler) + 1)) == ["too large to check in full"]


@pytest.mark.parametrize("filler", ["'\\", "\\'''"])
def test_broken_text_among_magics_is_passed_over_at_once(flags, filler):
    assert flags("%pip install arena\n" + filler * 60_000) == []


def test_a_large_table_is_read_but_a_large_importer_is_not(flags):
    table = "BOOK = [" + "1234567, " * 40_000 + "]\n"
    assert flags(table) == []
    assert flags("import arena\n" + table) == ["too large to check in full"]
