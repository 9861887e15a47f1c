import importlib.util
import sys

import pytest
from support import DATA, FIRST, GAMES, PLUGIN

import arena
from arena.testing import check_bot, check_game, position

PEBBLES = (PLUGIN / "src/pebbles/game.py").read_text()


@pytest.mark.parametrize("name", GAMES)
def test_every_rule_set_conforms(name):
    assert check_game(arena.load_game(name), matches=4) is None


@pytest.mark.parametrize(
    ("sound", "broken", "complaint"),
    [
        ("rng.randint", "__import__('random').randint", "only its rng"),
        ("frozen=True", "unsafe_hash=True", "setting state"),
        ("tuple(range", "list(range", "must be a tuple"),
        ("arena.find_move(self.legal_moves, move)", "int(move)", "must raise IllegalMove"),
        ("hand_number=2, ", "", "hand_number must be 2"),
        (", earlier_scores=self.scores", "", "earlier_scores"),
        ("(*self.history, taken)", "()", "history must gain"),
        ("left: int\n", "left: int = field(compare=False)\n", "equal futures"),
        ("self.left == 0", "False", "exactly when is_over"),
        ("raise ValueError", "raise KeyError", "must raise ValueError"),
    ],
)
def test_a_broken_game_is_caught(tmp_path, monkeypatch, sound, broken, complaint):
    assert sound in PEBBLES
    (tmp_path / "game.py").write_text(PEBBLES.replace(sound, broken))
    spec = importlib.util.spec_from_file_location("broken_pebbles", tmp_path / "game.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, spec.name, module)
    spec.loader.exec_module(module)
    with pytest.raises(AssertionError, match=complaint):
        check_game(module.Pebbles())


def test_check_bot_passes_a_sound_bot_and_explains_a_broken_one(sh):
    assert check_bot(sh.write("sound.py", FIRST), games="playoff") is None
    with pytest.raises(AssertionError, match=r"(?s)ZeroDivisionError.*Legal moves"):
        check_bot(DATA / "broken_bots/raiser.py", games=["playoff"])


def test_position_reaches_into_hand_two():
    first_hand = "2 4 8 2 4 6 10 10 6"
    assert position("playoff", "3 7 2", [2, "4"]).row == (3, 7, 2, 2, 4)
    assert position("playoff", "3 7 2", first_hand).is_over
    assert position("playoff", "3 7 2", first_hand, hand=2).legal_moves == (2, 9)
    later = position("playoff", "3 7 2", f"{first_hand} 9")
    assert (later.hand_number, later.history, later.earlier_scores) == (2, (9,), (20, 0))
