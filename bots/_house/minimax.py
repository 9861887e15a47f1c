"""Alpha-beta search, deepened until a fixed budget of positions runs out."""

import random
from math import inf

from arena import CHANCE, CombinationState, PlayoffState, State, time_left

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays
POSITIONS = 4000  # a budget in positions, not seconds, gives the same move on every machine
DEPTH = 6


class OutOfBudget(Exception):
    pass


def evaluate(state: State, me: int) -> float:
    """How good a position looks for `me`, in points."""
    lead = state.scores[me] - state.scores[1 - me]
    if not state.is_over and isinstance(state, PlayoffState):
        return playoff_prospects(state, me)
    if not state.is_over and isinstance(state, CombinationState):
        return lead + combination_prospects(state, me)
    return lead


def playoff_prospects(state: PlayoffState, me: int) -> float:
    """Choices are worth a little, and being left to play on alone is worth the hand."""
    mover, other = (10 - len(state.hands[seat]) for seat in (state.player, 1 - state.player))
    opened = state.player == state.hand_number - 1
    plays_alone = mover > other if opened else mover >= other
    worth = mover * other if plays_alone else len(state.legal_moves)
    privilege = 4 * (state.privileges[me] - state.privileges[1 - me])
    return privilege + (worth if state.player == me else -worth)


def combination_prospects(state: CombinationState, me: int) -> float:
    """A top card of the opponent's colour may yet be captured, and one of ours lost."""
    mine, tops = state.colours[me], [pile[-1] for pile in state.piles]
    return sum([-top.value if top.colour == mine else top.value for top in tops]) / 4


class Search:
    def __init__(self, state: State) -> None:
        self.me = state.player
        self.budget = POSITIONS
        # A game in one file may be too slow for that budget, so there the clock has a say too.
        self.reserve = 0 if hasattr(state, "second_hand") else time_left() / 3

    def value(self, state: State, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or state.is_over:
            return evaluate(state, self.me)
        if self.budget <= 0 or (self.reserve and time_left() < self.reserve):
            raise OutOfBudget
        mover = state.player
        children = [state.apply(move) for move in state.legal_moves]
        self.budget -= len(children)
        if mover == CHANCE:
            chances = getattr(state, "chances", None) or [1 / len(children)] * len(children)
            values = [self.value(child, depth - 1, -inf, inf) for child in children]
            return sum([float(chance) * each for chance, each in zip(chances, values, strict=True)])
        # The biggest captures first: good moves early let alpha-beta skip the rest.
        children.sort(key=lambda child: -child.scores[mover])
        for child in children:
            value = self.value(child, depth - 1, alpha, beta)
            if mover == self.me:
                alpha = max(alpha, value)
            else:
                beta = min(beta, value)
            if alpha >= beta:
                break
        return alpha if mover == self.me else beta


def play(state: State) -> object:
    moves = random.sample(state.legal_moves, len(state.legal_moves))
    search = Search(state)
    try:
        for depth in range(DEPTH if len(moves) > 1 else 0):
            best = -inf
            for move in list(moves):
                value = search.value(state.apply(move), depth, best, inf)
                if value > best:
                    # The best so far leads: it is the answer, and the next depth starts with it.
                    best = value
                    moves.insert(0, moves.pop(moves.index(move)))
    except OutOfBudget:
        pass
    return moves[0]
