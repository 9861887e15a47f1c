"""Searches through Arena's public names alone, so that any version's Python can run this file."""

import json
import sys
import time
from math import inf
from random import Random
from typing import Any

import arena


def alpha_beta() -> float:
    """Positions a second, four moves deep from forty deals, with the score as the only guess."""
    positions = 0

    def value(state: Any, depth: int, alpha: float, beta: float) -> float:
        nonlocal positions
        positions += 1
        if depth == 0 or state.is_over:
            scores = state.scores
            return scores[0] - scores[1]  # type: ignore[no-any-return]
        maximises = state.player == 0
        for move in state.legal_moves:
            found = value(state.apply(move), depth - 1, alpha, beta)
            if maximises:
                alpha = max(alpha, found)
            else:
                beta = min(beta, found)
            if alpha >= beta:
                break
        return alpha if maximises else beta

    game, rng = arena.load_game("combination"), Random(1)
    starts = [game.start(game.random_deal(rng)) for _ in range(40)]
    began = time.process_time()
    for start in starts:
        value(start, 4, -inf, inf)
    return positions / (time.process_time() - began)


def solve(positions: list[tuple[str, list[str]]]) -> list[float]:
    """The seconds for each deal and its moves, with no limit on positions."""
    times = []
    for deal, moves in positions:
        state = arena.load_game("combination").start(deal)
        for move in moves:
            state = state.apply(move)
        began = time.process_time()
        arena.solve(state, budget=10**12)
        times.append(time.process_time() - began)
    return times


if __name__ == "__main__":
    print(json.dumps(solve(json.loads(sys.argv[1])) if sys.argv[1:] else alpha_beta()))
