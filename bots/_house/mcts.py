"""Monte Carlo tree search: random playouts, steered toward the moves that have done well."""

import contextlib
import random
from math import log, sqrt
from typing import Any

from arena import CHANCE, State, time_left

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays
PLAYOUTS_PER_CHOICE = 20  # a budget in playouts, not seconds, repeats on every machine
MOST_PLAYOUTS = 400
EXPLORATION = 15.0  # in points
POSITIONS = 15_000  # the budget in a game in one file, whose playouts may be of any length


class OutOfBudget(Exception):
    pass


class Node:
    def __init__(self, state: State, move: object = None) -> None:
        self.state, self.move = state, move
        self.untried = list(state.legal_moves)
        self.children: list[Node] = []
        self.visits = 0
        self.lead = 0  # player 0's, summed over the playouts through this node

    def most_promising(self, exploration: float) -> "Node":
        sign = -1 if self.state.player else 1
        curiosity = exploration * sqrt(log(self.visits))
        return max(
            self.children,
            key=lambda child: sign * child.lead / child.visits + curiosity / sqrt(child.visits),
        )

    def child_after(self, move: object) -> "Node":
        for child in self.children:
            if str(child.move) == str(move):
                return child
        self.children.append(Node(self.state.apply(move), move))
        return self.children[-1]


def any_move(state: Any) -> object:
    if state.player == CHANCE:
        return random.choices(state.legal_moves, getattr(state, "chances", None))[0]
    return random.choice(state.legal_moves)


class Search:
    exploration = EXPLORATION

    def playout(self, state: State) -> int:
        while moves := state.legal_moves:
            state = state.apply(random.choice(moves))
        return state.scores[0] - state.scores[1]

    def grow(self, node: Node) -> int:
        """Add one node to the tree, and pass its playout's result back up."""
        if node.visits and node.untried and node.state.player == CHANCE:
            lead = self.grow(node.child_after(any_move(node.state)))
        elif node.visits and node.untried:
            move = node.untried.pop(random.randrange(len(node.untried)))
            node.children.append(Node(node.state.apply(move), move))
            lead = self.grow(node.children[-1])
        elif node.children:
            lead = self.grow(node.most_promising(self.exploration))
        else:
            lead = self.playout(node.state)
        node.visits += 1
        node.lead += lead
        return lead


class SearchOfAnyGame(Search):
    """For a game in one file, which may have luck, points of any size, and slow rules."""

    def __init__(self) -> None:
        self.exploration, self.budget, self.reserve = 1e-9, POSITIONS, time_left() / 3

    def playout(self, state: State) -> int:
        while True:
            self.budget -= 1
            if self.budget < 0 or time_left() < self.reserve:
                raise OutOfBudget
            if not state.legal_moves:
                break
            state = state.apply(any_move(state))
        lead = state.scores[0] - state.scores[1]
        self.exploration = max(self.exploration, abs(lead))
        return lead


def play(state: State) -> object:
    moves = state.legal_moves
    if len(moves) == 1:
        return moves[0]
    root = Node(state)
    if hasattr(state, "second_hand"):
        search, playouts = Search(), min(PLAYOUTS_PER_CHOICE * len(moves), MOST_PLAYOUTS)
    else:
        search, playouts = SearchOfAnyGame(), 5 * MOST_PLAYOUTS
    with contextlib.suppress(OutOfBudget):
        for _ in range(playouts):
            search.grow(root)
    if not root.children:
        return random.choice(moves)
    return max(root.children, key=lambda child: child.visits).move
