"""COMBINATION and its two variations."""

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, ClassVar

from arena import compiled
from arena.errors import UsageError
from arena.games.base import NO_SCORE, BaseGame, HandStart
from arena.games.combination.cards import Deal, deal_by_colour, deal_mixed, read_deal, reds_in
from arena.games.combination.display import CombinationDisplay

if TYPE_CHECKING or not compiled:
    from arena.games.combination.state import CombinationState as CombinationState
    from arena.games.combination.state import opening
else:
    from arena.games.combination.twin import CombinationState, opening

if TYPE_CHECKING:
    from arena.games.combination.endgame import Search


class Combination(BaseGame):
    """Place the rank of the sum of two flanking cards, and capture the other colour."""

    name = "combination"
    rules_version = 1
    turns_over: ClassVar[bool] = False
    captures_piles: ClassVar[bool] = False
    _display = CombinationDisplay

    def random_deal(self, rng: Random) -> str:
        """The layout, red's hand and black's hand."""
        return str(deal_mixed(rng))

    def start(self, deal: str) -> CombinationState:
        """The start of hand 1. Raises ValueError, with the cause, for an impossible deal."""
        cards = read_deal(str(deal))
        self._check_colours(cards)
        return opening(
            HandStart(self, " ".join(deal.upper().replace("/", " / ").split()), 1, NO_SCORE)
        )

    def _knows_endgame(self, state: object) -> bool:
        """A plug-in may have taken this class further than the search can follow."""
        return type(state) is CombinationState and not self.carries_over

    def _endgame_search(
        self, is_plain: bool, check_in: Callable[[int], int], look_at_clock: Callable[[], None]
    ) -> "Search":
        from arena.games.combination.endgame import Search

        return Search(self, is_plain, check_in, look_at_clock)

    def _check_colours(self, deal: Deal) -> None:
        if reds_in(deal.red) <= reds_in(deal.black):
            raise UsageError(
                "red's hand, written first, must hold more red cards than black's: "
                f"it has {reds_in(deal.red)} against {reds_in(deal.black)}"
            )


class CombinationTurnover(Combination):
    """COMBINATION where a stuck player may turn a position face down: Laurence's rule."""

    name = "combination-turnover"
    rules_version = 1
    turns_over = True


class CombinationPiles(Combination):
    """COMBINATION with one colour in each hand, where a capture takes the whole pile."""

    name = "combination-piles"
    rules_version = 1
    captures_piles = True

    def random_deal(self, rng: Random) -> str:
        return str(deal_by_colour(rng))

    def _check_colours(self, deal: Deal) -> None:
        if reds_in(deal.red) != 12 or reds_in(deal.black):
            raise UsageError(f"in {self.name}, red's hand is all red and black's all black")
