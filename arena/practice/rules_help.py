"""Each rule set in a few sentences, for a person about to play it."""

from arena.games.interface import Game
from arena.report.terminal.drawing import LAYOUT_KEY

_SUMS = "Add a card that is the last digit of the sum of the row's last two or last three cards"
_PLAYOFF = (
    " (0 counts as 10). The first who cannot play loses the hand. The other plays on while able, "
    "and scores one player's number of cards played times the other's."
)
_PRIVILEGE = " That is your privilege. When it is your only play, you may 'stop' instead."
_PLACING = (
    "Place any card that is the last digit of the sum of the two cards on either side of a "
    "position (0 counts as 10; a corner uses its two neighbours). "
)
_TAKING = (
    "A card covers its own colour, and removes the other: the opponent's colour scores its value, "
    "and yours goes into your hand. "
)
_ENDING = (
    "Who cannot place misses the turn. The hand ends with either player's last card, or when "
    "neither can place. "
)
_RULES_HELP = {
    "playoff": _SUMS + _PLAYOFF,
    "playoff-match": f"{_SUMS}{_PLAYOFF} Once a hand you may match the last card.{_PRIVILEGE}",
    "playoff-difference": (
        f"{_SUMS}{_PLAYOFF} Once a match you may play the last two cards' difference.{_PRIVILEGE}"
    ),
    "playoff-sum-or-difference": (
        "Add a card that is the last digit of the sum, or the difference, of the row's last two "
        f"cards{_PLAYOFF}"
    ),
    "combination": _PLACING + _TAKING + _ENDING + LAYOUT_KEY,
    "combination-turnover": (
        f"{_PLACING}{_TAKING}Who cannot place may pass, or turn a position face down, out of play. "
        f"The hand ends when neither can place. {LAYOUT_KEY}"
    ),
    "combination-piles": (
        f"{_PLACING}On the opponent's colour, it scores the whole pile. {_ENDING}{LAYOUT_KEY}"
    ),
}


def rules_help(game: Game) -> str:
    """A plug-in's is its docstring."""
    return _RULES_HELP.get(game.name) or " ".join((game.__doc__ or "").split())
