"""Alpha-beta search, deepened until a fixed budget of positions runs out."""

import random
from math import inf

from arena import PlayoffState, State

POSITIONS = 6000  # a budget in positions, not seconds, gives the same move on every machine
DEPTH = 4


class OutOfBudget(Exception):
    pass


def evaluate(state: State, me: int) -> float:
    """How good a position looks for `me`, in points."""
    lead = state.scores[me] - state.scores[1 - me]
    if state.is_over or not isinstance(state, PlayoffState):
        return lead
    # PLAY-OFF has no score until the end. Whoever is to move again has won the hand.
    mine, theirs = len(state.hands[me]), len(state.hands[1 - me])
    mover_has_opened = state.player == state.hand_number - 1
    behind = mine - theirs if state.player == me else theirs - mine
    if behind < (0 if mover_has_opened else 1):
        prospect = (10 - mine) * (10 - theirs)
    else:
        prospect = len(state.legal_moves)
    privilege = 4 * (state.privileges[me] - state.privileges[1 - me])
    return privilege + (prospect if state.player == me else -prospect)


class Search:
    def __init__(self, me: int) -> None:
        self.me = me
        self.budget = POSITIONS

    def value(self, state: State, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or state.is_over:
            return evaluate(state, self.me)
        if self.budget <= 0:
            raise OutOfBudget
        mover = state.player
        children = [state.apply(move) for move in state.legal_moves]
        self.budget -= len(children)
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
    search = Search(state.player)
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
