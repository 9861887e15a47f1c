"""A strong COMBINATION bot: a tuned guess, a deepening search with a table, and exact endgames.

Read it from the end: `choose`, then `Search`, and `Guess` last.

The tutorial's search keeps one player's view, with a floor and a ceiling. This one always takes
the view of whoever is to move. What is one player's gain is the other's loss, so a value changes
sign from one move to the next, and the floor (alpha) and the ceiling (beta) change places.

A value is a gain: how much better the guess will be for the mover than it is now. So it does not
depend on the points so far, and a position that is reached in two ways is searched only once.
"""

import random
from collections.abc import Hashable
from functools import cache
from itertools import product
from math import inf
from typing import Any, NamedTuple

from arena import Card, CombinationState, Game, Move, TooLargeToSolve, solve

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays
GAMES = ["combination", "combination-turnover", "combination-piles"]
POSITIONS = 30_000  # a budget in positions, not seconds, gives the same move on every machine
SOLVER_POSITIONS = 20  # for each of those, since the solver's are cheaper
ENDGAME = 12  # cards in both hands, from which the solver is worth asking
FULLY_SEARCHED = 3  # moves of each position; the rest get a shallow look first
# Having more moves to choose from is worth something. Where the search stops, each player gets
# this for every legal move of their last turn, in hundredths of a point.
CHOICE = 50


# 1. The guess. A card is worth something to the player of its colour, by where it is.


class Weights(NamedTuple):
    """Each pair is points for the card, and points for each unit of its value."""

    on_top: tuple[float, float]
    in_own_hand: tuple[float, float]
    in_other_hand: tuple[float, float]
    turn: float  # what it is worth to be the mover


# Fitted to how its own hands ended, by `python -m benchmarks weights`. A card on top may be
# captured, so it counts against its colour. A card in a hand is one more move, so it is good for
# whoever holds it. That is also why the mover, who must spend one next, is a little worse off.
WEIGHTS = {
    "combination": Weights((-0.23, -0.16), (4.22, 0.04), (-2.41, -0.38), -0.48),
    "combination-turnover": Weights((-0.03, -0.22), (5.29, 0.04), (-5.76, -0.34), -1.17),
    "combination-piles": Weights((-0.31, -0.12), (6.72, 0.02), (0, 0), -1.93),
}


class Guess:
    """Guesses in hundredths of a point, since whole numbers add up alike on every machine."""

    def __init__(self, game: Game) -> None:
        self.weights = WEIGHTS[game.name]
        self.takes_piles = game.name == "combination-piles"
        self.turn = round(100 * self.weights.turn)
        self.per_buried_point = 100 + round(100 * self.weights.on_top[1])
        # A move changes where just two cards are, so its effect can be looked up, by their codes.
        start: Any = game.start(game.random_deal(random.Random(0)))
        cards = {card for group in (*start.piles, *start.hands) for card in group}
        self.changes = {colour: [[0] * 22 for _ in range(22)] for colour in "RB"}
        for colour, card, top in product("RB", cards, cards):
            self.changes[colour][card.code][top.code] = self.change(card, top, colour)

    def worth(self, card: Card, colour: str, weights: tuple[float, float], value: int = 0) -> int:
        """To the player of this colour."""
        worth = round(100 * weights[0]) + round(100 * weights[1]) * (value or card.value)
        return worth if card.colour == colour else -worth

    def on_top(self, pile: tuple[Card, ...], colour: str) -> int:
        at_stake = sum([card.value for card in pile]) if self.takes_piles else pile[-1].value
        return self.worth(pile[-1], colour, self.weights.on_top, at_stake)

    def in_hand(self, card: Card, colour: str) -> int:
        """To the player who holds it."""
        weights = self.weights.in_own_hand if card.colour == colour else self.weights.in_other_hand
        return self.worth(card, colour, weights)

    def of_position(self, state: CombinationState, player: int) -> int:
        mine, theirs = state.colours[player], state.colours[1 - player]
        return (
            sum([self.on_top(pile, mine) for pile in state.piles])
            + sum([self.in_hand(card, mine) for card in state.hands[player]])
            - sum([self.in_hand(card, theirs) for card in state.hands[1 - player]])
        )

    def change(self, card: Card, top: Card, colour: str) -> int:
        """The points for playing the card on a lone top card, and the change in the guess."""
        covers = card.colour == top.colour
        change = self.on_top((top, card) if covers else (card,), colour)
        change -= self.on_top((top,), colour) + self.in_hand(card, colour)
        if covers:
            return change
        return change + (self.in_hand(top, colour) if top.colour == colour else 100 * top.value)

    def of_moves(self, state: CombinationState) -> list[int]:
        """The same, for each legal move."""
        moves: Any = state.legal_moves
        piles, changes = state.piles, self.changes[state.colours[state.player]]
        if moves[0].card is None:  # it can only turn a card over, or pass
            return [0] * len(moves)
        found = [changes[move.card.code][piles[move.position][-1].code] for move in moves]
        if self.takes_piles:
            for index, move in enumerate(moves):
                pile = piles[move.position]
                if len(pile) > 1 and pile[0].colour != move.card.colour:
                    found[index] += self.per_buried_point * sum([card.value for card in pile[:-1]])
        return found


guess_for = cache(Guess)


# 2. The search. Its values are gains beyond what the guess already counts.


class OutOfBudget(Exception):
    pass


class Known(NamedTuple):
    """What a search of this depth found: the gain is from `low` to `high`."""

    depth: int
    low: float
    high: float
    best: int  # the move's place among the legal ones


class Search:
    def __init__(self, state: CombinationState, budget: int) -> None:
        self.guess, self.budget = guess_for(state.game), budget
        self.table: dict[Hashable, Known] = {}

    def gain(self, state: CombinationState, depth: int, alpha: float, beta: float) -> float:
        """Below alpha or above beta, one player has a better choice earlier, so a bound will do."""
        self.budget -= 1
        if depth <= 1:  # the last move need not even be made
            changes = self.guess.of_moves(state)
            return max(changes) + CHOICE * len(changes) - self.guess.turn
        if self.budget < 0:
            raise OutOfBudget
        key = state.position_key()
        known = self.table.get(key)
        if known and known.depth >= depth:
            if known.low >= beta or known.low == known.high:
                return known.low
            if known.high <= alpha:
                return known.high

        # Good moves early let alpha-beta skip the rest, so the best from last time goes first.
        moves, changes = state.legal_moves, self.guess.of_moves(state)
        if depth == 2:  # this player's last turn; the other's is at depth 1, above
            changes = [change + CHOICE * len(moves) for change in changes]
        order = sorted(range(len(moves)), key=changes.__getitem__, reverse=True)
        if known:
            order.insert(0, order.pop(order.index(known.best)))
        best, best_index, floor = -inf, order[0], alpha
        for tried, index in enumerate(order):
            child, change = state.apply(moves[index]), changes[index]
            if tried >= FULLY_SEARCHED and depth > 3:
                # A late move is seldom the best. So ask only whether it beats the floor, and look
                # two moves less far. That can miss a good move, but it leaves budget to go deeper.
                glance = self.after(state, child, change, depth - 2, floor, floor + 1)
                if glance <= floor:
                    best = max(best, floor)
                    continue
            value = self.after(state, child, change, depth, floor, beta)
            if value > best:
                best, best_index, floor = value, index, max(floor, value)
                if best >= beta:
                    break
        low, high = best if best > alpha else -inf, best if best < beta else inf
        self.table[key] = Known(depth, low, high, best_index)
        return best

    def after(
        self,
        state: CombinationState,
        child: CombinationState,
        change: int,
        depth: int,
        alpha: float,
        beta: float,
    ) -> float:
        """The gain by the move that leads to `child`, which is the first of `depth` moves."""
        if child.is_over:  # what was only guessed will now never come
            return change - self.guess.of_position(child, state.player)
        if child.player == state.player:  # the other cannot place, and misses the turn
            return change + self.gain(child, depth - 1, alpha - change, beta - change)
        # We get `change` less their gain. That is above alpha if theirs is below change - alpha.
        return change - self.gain(child, depth - 1, change - beta, change - alpha)


# 3. The choice: exact near the end, and otherwise ever deeper until the budget runs out.


def choose(state: CombinationState, budget: int) -> Move:
    moves = state.legal_moves
    if len(moves) == 1:
        return moves[0]
    if len(state.hands[0]) + len(state.hands[1]) <= ENDGAME:
        try:
            values = solve(state, budget=SOLVER_POSITIONS * budget)
            return random.choice([move for move in moves if values[move] == max(values.values())])
        except TooLargeToSolve:
            pass
    search = Search(state, budget)
    changes = search.guess.of_moves(state)
    order = random.sample(range(len(moves)), len(moves))
    try:
        for depth in range(2, 40):  # counting the move that is being chosen
            best = -inf
            for index in list(order):
                child = state.apply(moves[index])
                value = search.after(state, child, changes[index], depth, best, inf)
                if value > best:  # it leads: it is the answer, and the next depth starts with it
                    best = value
                    order.insert(0, order.pop(order.index(index)))
    except OutOfBudget:
        pass
    return moves[order[0]]


def play(state: CombinationState) -> Move:
    return choose(state, POSITIONS)
