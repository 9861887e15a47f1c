"""Monte Carlo tree search: random playouts, steered toward the moves that have done well."""

import random
from math import log, sqrt

from arena import State

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays
PLAYOUTS_PER_CHOICE = 20  # a budget in playouts, not seconds, repeats on every machine
MOST_PLAYOUTS = 400
EXPLORATION = 15.0  # in points


class Node:
    def __init__(self, state: State) -> None:
        self.state = state
        self.untried = list(state.legal_moves)
        self.children: list[Node] = []
        self.visits = 0
        self.lead = 0  # player 0's, summed over the playouts through this node

    def most_promising(self) -> "Node":
        sign = -1 if self.state.player else 1
        curiosity = EXPLORATION * sqrt(log(self.visits))
        return max(
            self.children,
            key=lambda child: sign * child.lead / child.visits + curiosity / sqrt(child.visits),
        )


def playout(state: State) -> int:
    while moves := state.legal_moves:
        state = state.apply(random.choice(moves))
    return state.scores[0] - state.scores[1]


def grow(node: Node) -> int:
    """Add one node to the tree, and pass its playout's result back up."""
    if node.visits and node.untried:
        move = node.untried.pop(random.randrange(len(node.untried)))
        node.children.append(Node(node.state.apply(move)))
        lead = grow(node.children[-1])
    elif node.children:
        lead = grow(node.most_promising())
    else:
        lead = playout(node.state)
    node.visits += 1
    node.lead += lead
    return lead


def play(state: State) -> object:
    moves = state.legal_moves
    if len(moves) == 1:
        return moves[0]
    root = Node(state)
    for _ in range(min(PLAYOUTS_PER_CHOICE * len(moves), MOST_PLAYOUTS)):
        grow(root)
    return max(root.children, key=lambda child: child.visits).state.history[-1]
