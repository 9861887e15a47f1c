"""Checks for the authors of bots and of games, made to be called from pytest."""

from arena.testing.bots import check_bot, position
from arena.testing.games import check_game

__all__ = ["check_bot", "check_game", "position"]
