"""A position in COMBINATION, and its moves. Piles and hands are bytes of card codes."""

from collections.abc import Hashable
from functools import lru_cache
from typing import TYPE_CHECKING

from arena.games.base import NO_SCORE, BaseState, HandStart, PythonState, rank
from arena.games.combination.cards import CARDS, PASS, POSITIONS, TURNS, Card, Move, read_deal
from arena.games.combination.layout import (
    FLANKED_BY,
    RANK,
    SLOTS_AT,
    SLOTS_USING,
    flanking_pairs,
    needs_of,
    placings,
)
from arena.games.interface import Reason, find_move

if TYPE_CHECKING:
    from arena.games.combination.rules import Combination

_ONE_CARD = [bytes([code]) for code in range(22)]
_new = object.__new__


@lru_cache(maxsize=8192)  # a search looks at the same few piles and hands again and again
def _cards(codes: bytes) -> tuple[Card, ...]:
    return tuple([CARDS[code] for code in codes])


def opening(start: HandStart["Combination"]) -> "CombinationState":
    deal = read_deal(start.deal)
    state = _new(CombinationState)
    state._start = start
    state._history = ()
    state._scores = NO_SCORE
    state._piles = [_ONE_CARD[code] for code in deal.layout]
    state._needs = needs_of([code >> 1 for code in deal.layout])
    state._face_down = 0
    state._give_turn(start.number - 1, bytes(sorted(deal.red)), bytes(sorted(deal.black)))
    return state


class SharedViews(BaseState["Combination", Move]):
    """What has no need of speed, so that the compiled twin inherits it too."""

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def piles(self) -> tuple[tuple[Card, ...], ...]: ...
        @property
        def hands(self) -> tuple[tuple[Card, ...], tuple[Card, ...]]: ...
        @property
        def colours(self) -> tuple[str, str]: ...
        @property
        def face_down(self) -> frozenset[int]: ...

    def reason(self, move: object) -> Reason:
        """Why a move is legal, with the flanking positions as places, and what it takes."""
        legal = find_move(self.legal_moves, move)
        if legal.card is None or legal.position is None:
            return Reason((), "cannot place" if legal is PASS else "turns it face down")
        values = [pile[-1].value for pile in self.piles]
        a, b = next(
            (a, b)
            for a, b in flanking_pairs(legal.position)
            if rank(values[a] + values[b]) == legal.card.value and not self.face_down & {a, b}
        )
        after, pile = self.apply(legal), self.piles[legal.position]
        points = after.scores[self.player] - self.scores[self.player]
        if points:
            taken = pile if self.game.captures_piles else pile[-1:]
            effect = f"takes {' '.join(map(str, taken))} for {points}"
        elif pile[-1].colour == legal.card.colour:
            effect = f"covers {pile[-1]}"
        else:
            effect = f"takes {pile[-1]} into the hand"
        return Reason((a, b), f"{values[a]}+{values[b]}={values[a] + values[b]}, {effect}")

    def __str__(self) -> str:
        cells = [
            "##  "
            if at in self.face_down
            else f"{pile[-1]}{f'+{len(pile) - 1}' * (len(pile) > 1):2}"
            for at, pile in enumerate(self.piles)
        ]
        lines = [self._heading(), " " + "".join(f"{column + '  ':>7}" for column in "abcd")]
        for row in range(4):
            lines.append(f"{row + 1}" + "".join(f"{cell:>7}" for cell in cells[row * 4 :][:4]))
        for player, hand in enumerate(self.hands):
            colour = "red" if self.colours[player] == "R" else "black"
            cards = " ".join(map(str, hand)) or "-"
            lines.append(f"player {player}  {colour:5} {self.scores[player]:3} points  {cards}")
        return "\n".join(line.rstrip() for line in lines)


class CombinationState(SharedViews, PythonState["Combination", Move]):
    """A position in COMBINATION. Position 0 is a1, 1 is b1 and 15 is d4."""

    __module__ = "arena.games.combination"  # where pickles find it, or its twin
    __slots__ = ("_face_down", "_legal", "_mine", "_needs", "_over", "_piles", "_theirs")
    _piles: list[bytes]
    _needs: list[int]
    _face_down: int
    _mine: bytes
    _theirs: bytes
    _over: bool
    _legal: tuple[Move, ...] | None  # listed on first use: the leaves of a search never ask

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        """By card and then by position; or the turns and then `pass`. Empty at the end."""
        legal = self._legal
        if legal is None:
            legal = self._legal = placings(self._mine, self._needs) or (
                *(TURNS[at] for at in POSITIONS if not self._face_down >> at & 1),
                PASS,
            )
        return legal

    @property
    def is_over(self) -> bool:
        """Whether this hand has ended."""
        return self._over

    @property
    def piles(self) -> tuple[tuple[Card, ...], ...]:
        """The sixteen piles, each with its top card last."""
        return tuple(map(_cards, self._piles))

    @property
    def hands(self) -> tuple[tuple[Card, ...], tuple[Card, ...]]:
        """Each player's cards, sorted."""
        mine, theirs = _cards(self._mine), _cards(self._theirs)
        return (theirs, mine) if self._player else (mine, theirs)

    @property
    def colours(self) -> tuple[str, str]:
        """Each player's colour, "R" or "B"."""
        return ("R", "B") if self._start.number == 1 else ("B", "R")

    @property
    def face_down(self) -> frozenset[int]:
        """The positions that are out of play."""
        return frozenset(at for at in POSITIONS if self._face_down >> at & 1)

    def apply(self, move: object) -> "CombinationState":
        """The state after a move, given as itself or as its text."""
        if type(move) is not Move:
            move = find_move(self.legal_moves, move)
        code, at = divmod(move.code, 16)
        value, mine, needs = code >> 1, self._mine, self._needs
        if self._over or code not in mine or not needs[value] & SLOTS_AT[at]:
            return self._turn_or_pass(find_move(self.legal_moves, move))

        start, player, scores, piles = self._start, self._player, self._scores, self._piles.copy()
        card, pile = _ONE_CARD[code], piles[at]
        top = pile[-1]
        mine = mine.replace(card, b"", 1)
        if (top ^ code) & 1:
            if start.game.captures_piles:
                points, pile = sum([taken >> 1 for taken in pile]), b""
            elif top & 1 == (player + start.number) & 1:  # the mover's own colour
                points, pile, mine = 0, pile[:-1], bytes(sorted(mine + pile[-1:]))
            else:
                points, pile = top >> 1, pile[:-1]
            scores = (scores[0], scores[1] + points) if player else (scores[0] + points, scores[1])
        piles[at] = pile + card

        before = top >> 1
        if before != value:
            needs = needs.copy()
            for slot, other_flank in FLANKED_BY[at]:
                other = piles[other_flank][-1] >> 1
                old = RANK[before + other]
                if needs[old] & slot:  # not so where a face-down position has closed the slot
                    needs[old] ^= slot
                    needs[RANK[value + other]] |= slot

        state = _new(CombinationState)
        state._start = start
        state._history = self._history + (move,)  # noqa: RUF005 (faster than unpacking)
        state._scores = scores
        state._piles = piles
        state._needs = needs
        state._face_down = self._face_down
        state._give_turn(1 - player, self._theirs, mine)
        return state

    def _turn_or_pass(self, move: Move) -> "CombinationState":
        state = _new(CombinationState)
        state._start, state._scores, state._piles = self._start, self._scores, self._piles
        state._history = (*self._history, move)
        state._needs, state._face_down = self._needs, self._face_down
        if move.position is not None:
            state._needs = [slots & ~SLOTS_USING[move.position] for slots in self._needs]
            state._face_down |= 1 << move.position
        state._give_turn(1 - self._player, self._theirs, self._mine)
        return state

    def _give_turn(self, player: int, hand: bytes, other_hand: bytes) -> None:
        """Finish a new state: offer `player` the turn, or pass it on, or end the hand."""
        needs, turns_over = self._needs, self._start.game.turns_over
        self._player, self._mine, self._theirs = player, hand, other_hand
        self._over, self._legal = False, None
        if turns_over or (hand and other_hand):
            for code in hand:
                if needs[code >> 1]:
                    return
            if any(needs[code >> 1] for code in other_hand):
                if not turns_over:
                    self._player, self._mine, self._theirs = 1 - player, other_hand, hand
                return
        self._over, self._legal = True, ()
        if player:  # finished states that look alike must be equal, whoever moved last
            self._player, self._mine, self._theirs = 0, other_hand, hand

    def second_hand(self) -> "CombinationState":
        """From a finished hand 1, the start of hand 2, with cards and colours swapped."""
        return opening(self._second_start())

    def position_key(self) -> Hashable:
        mover_is_red = (self._player + self._start.number) & 1
        return (*self._piles, self._mine, self._theirs, self._face_down, mover_is_red)
