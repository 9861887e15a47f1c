"""`check_game` names what is wrong with a game in one file, and `arena new` writes what works."""

import textwrap

import pytest
from support import needs

from arena.testing import check_bot, check_game

SOUND = """
import random
from dataclasses import dataclass, field, replace
from functools import cached_property
import arena

@dataclass(frozen=True)
class Sound(arena.Position):
    moves: tuple = ()  # a card for each seat, and then a call from each
    notes: list = field(default_factory=list)
    player = property(lambda self: arena.CHANCE if len(self.moves) < 2 else len(self.moves) % 2)
    scores = property(lambda self: self.moves[:2] if self.is_over else (0, 0))

    @cached_property
    def legal_moves(self):
        return (1, 2, 3) if len(self.moves) < 2 else ("a", "b") * (len(self.moves) < 4)

    def apply(self, move):
        return replace(self, moves=(*self.moves, move))

    def view(self, player):
        return {"card": self.moves[player : player + 1], "calls": self.moves[2:]}

def start():
    return Changed()

def calls(moves):
    usual = Sound.legal_moves.func
    return property(lambda self: moves(self) if len(self.moves) in (2, 3) else usual(self))

class Changed(Sound):
"""
BREACHES = {
    "apply changed": "def apply(self, move): self.notes.append(1); return super().apply(move)",
    "two results": "def apply(self, move): "
    "return replace(super().apply(move), notes=[random.random()])",
    "start gave two": "def __init__(self, moves=(), notes=0): "
    "super().__init__(moves, notes or [random.random()])",
    "returned None": "def apply(self, move): pass",
    "ZeroDivisionError": "def apply(self, move): 1 / (3 - len(self.moves)); "
    "return super().apply(move)",
    "favourite moves": "def apply(self, move): return self if move == 'b' else super().apply(move)",
    "@property": "def legal_moves(self): return (1,)",
    "not a set": "legal_moves = calls(lambda self: {'a', 'b'})",
    "have the text 'a'": "legal_moves = calls(lambda self: ('a', 'b', 'a'))",
    "one line of": "legal_moves = calls(lambda self: ('a\\tb',))",
    "no text of its own": "legal_moves = calls(lambda self: (object(),))",
    "whole number or text": "legal_moves = calls(lambda self: ((1, 2),))",
    "one process to another": "legal_moves = calls(lambda self: tuple(set('abcdefghij')))",
    "different legal moves": "legal_moves = calls(lambda self: ('a', 'b')[: self.moves[1]])",
    "player is 2": "player = 2",
    "finite number": "scores = property(lambda self: (0,) * (2 + self.is_over))",
    "adding up to 1": "chances = (0.5, 0.5, 0.5)",
    "not a range": "def view(self, player): return {'all': range(2)}",
    "Arena sets itself": "def view(self, player): return {'scores': self.scores}",
    "only looked at": "def board(self, player): self.notes.append(1); return ''",
    "different board": "def board(self, player): return arena.cards(self.moves)",
    "board must return": "def board(self, player): return [[1, 2], [3, 4]]",
    "is_over must": "is_over = False",
}


def game(sh, change):
    return sh.write("game.py", SOUND + textwrap.indent(change, "    "))


@pytest.mark.parametrize("cause", BREACHES)
def test_each_breach_is_named_with_its_place(sh, cause):
    with pytest.raises(AssertionError, match=r"This was (at the start|after the moves)") as caught:
        check_game(game(sh, BREACHES[cause]), matches=2)
    assert cause in str(caught.value)


@pytest.mark.slow
def test_the_command_says_what_kind_of_game_it_is(sh):
    game(sh, "pass")
    assert sh("check-game game.py").stdout == (
        "game.py has 2 seats, chance and secrets. It is ranked by wins.\ngame.py passed.\n"
    )
    sh.write(
        "open.py", '"""Each has a secret card."""' + SOUND.replace("view", "seen") + "    pass"
    )
    assert "has no view" in sh("check-game open.py").stdout
    assert "cannot be read" in sh.refusal("check-game missing.py")
    assert "goal must be" in sh.refusal("check-game pig(goal=0)", status=1)
    sh.write("words.txt", "a b")
    game(sh, "words = open('words.txt').read()")
    assert "stand alone" in sh.refusal("check-game game.py", status=1)


@pytest.mark.slow
def test_a_run_does_not_start_on_a_broken_game(sh):
    game(sh, BREACHES["two results"])
    assert "arena.CHANCE" in sh.refusal("run random b=random --game game.py", status=1)


@pytest.mark.slow
def test_each_python_starter_passes_its_check(sh, monkeypatch):
    monkeypatch.chdir(sh.folder)
    sh("new race --new-game")
    check_game("race.py", matches=1)
    assert "already exists" in sh.refusal("new race --new-game", status=1)
    games = (
        "race.py",
        "connect-four",
        "othello",
        "pig(goal=9)",
        "liars-dice",
        "prisoners-dilemma(turns=3)",
    )
    for number, name in enumerate([*games, game(sh, "pass")]):
        assert "--game" in sh(f"new bot{number} --game", name).stdout
        check_bot(f"bot{number}.py", games=name)
    assert "state.card = (" in (sh.folder / "bot6.py").read_text()


@pytest.mark.slow
@needs("gcc", "node")
def test_a_programs_starter_reads_its_lines(sh):
    game(sh, "def view(self, player): return {'first': (None, 'b', None)}")
    for name, old, new in (
        ("c.c", "rand() % p->legal.count", 'see(p, "first").count - 2'),
        ("js.js", "p.legal[roll(p.legal.length)]", "p.see.first[1]"),
    ):
        sh(f"new {name} --game game.py")
        sh.write(name, (sh.folder / name).read_text().replace(old, new))
    sh("run c.c js.js --game game.py --rounds 2")
    calls = {move for match in sh.matches() for hand in match.hands for move in hand.moves[2:]}
    assert calls == {"b"}
