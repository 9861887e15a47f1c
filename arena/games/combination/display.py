"""How COMBINATION looks to people."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

from arena.errors import UsageError
from arena.games.base import rank
from arena.games.board import PLAYED, Board, Marks, Part, Piece, Spot
from arena.games.combination.cards import (
    CARD_NAMED,
    CARDS,
    PASS,
    POSITION_NAMES,
    POSITIONS,
    Move,
)
from arena.games.combination.layout import flanking_pairs
from arena.games.display import OUTLINES, Display, Key, Line, Span, protocol_line
from arena.games.interface import Reason
from arena.text import count, one_line

if TYPE_CHECKING:
    from arena.games.combination.state import CombinationState

_PLACING = {
    "A move": (
        "Place any card that is the last digit of the sum of the two cards on either side of a "
        "position, across or down. 0 counts as 10, and a corner uses its two neighbours."
    ),
    "7R@b3": "The red 7 goes on column b, row 3. B is black. Each player owns one colour.",
    "Covering": "A card placed on the same colour covers it. That makes a pile, and no points.",
}
_TAKING = {
    "Taking": (
        "A card placed on the other colour takes the top card off. If that card is the opponent's "
        "colour, it scores its value. If it is the player's own, it goes into the hand."
    )
}
_TAKING_PILES = {
    "Taking": "A card placed on the other colour takes the whole pile, and scores all its values."
}
_ENDING = {
    "No move": "A player who cannot place misses the turn, so the other may move many times.",
    "The end": "The hand ends when either player has no cards left, or neither can place.",
}
_TURNING = {
    "turn@a3": (
        "A player who cannot place may turn a position face down. Nothing more goes on it, and "
        "it counts in no sum."
    ),
    "pass": "A player who cannot place may also do nothing.",
    "The end": "The hand ends only when neither player can place.",
}
_MATCH = {"A match": "Two hands on one deal, swapping cards and colours. The higher total wins."}
_COLOURS = {"R": "red", "B": "black"}
_SUITS = {"R": "♥", "B": "♠"}
_CARDS = {
    code: Piece(
        "card", str(card.value), _COLOURS[card.colour], _SUITS[card.colour], short=str(card)
    )
    for code, card in CARDS.items()
}
_code = attrgetter("code")  # which is far quicker to hash than a card
_COLUMNS, _ROWS = tuple("abcd"), tuple("1234")
_CARD = re.compile(r"(\b\d+[RB]\b)")
_CARD_STYLES = {"R": "bold red", "B": "bold blue"}  # blue shows on any background; black does not


class CombinationDisplay(Display["CombinationState"]):
    starter = "combination"
    legend = "> is the last move, +1 a card beneath, and ## face down."
    page_legend = (
        OUTLINES,
        ("Badge", "The number of cards in a pile. Press the pile to look through it."),
    )

    def key(self) -> Key:
        taking = _TAKING_PILES if self.game.name == "combination-piles" else _TAKING
        ending = _TURNING if self.game.name == "combination-turnover" else _ENDING
        return _PLACING | taking | ending | _MATCH

    def opening(self, state: "CombinationState", names: Sequence[str]) -> str:
        red, black = names[state.colours.index("R")], names[state.colours.index("B")]
        again = " on the same deal, with cards and colours swapped" * (state.hand_number == 2)
        return f"Hand {state.hand_number} begins{again}: red for {red}, black for {black}."

    def explain(self, state: "CombinationState", move: Move) -> Reason:
        if move.position is None:
            return Reason((), "cannot place, and leaves the layout as it is")
        if move.card is None:
            place = POSITION_NAMES[move.position]
            return Reason((), f"cannot place, and turns {place} face down, out of play")
        (a, b), words = state.reason(move)
        where = {2: "across", 8: "down"}.get(b - a, "at the corner")
        pile = state.piles[move.position]
        top = pile[-1]
        if top.colour == move.card.colour:
            effect = f"covers {top}, the same colour, for no points"
        elif state.game.captures_piles:
            values = [card.value for card in pile]
            working = "+".join(map(str, values)) + "=" if len(pile) > 1 else ""
            effect = f"takes the opponent's pile for {working}{count(sum(values), 'point')}"
        elif top.colour == state.colours[state.player]:
            effect = f"takes {top}, the player's own colour, into the hand"
        else:
            effect = f"takes {top}, the opponent's colour, for {count(top.value, 'point')}"
        return Reason((a, b), f"{words.partition(',')[0]} {where}; {effect}")

    def remarks(
        self, before: "CombinationState", after: "CombinationState", names: Sequence[str]
    ) -> list[str]:
        other = 1 - before.player
        if after.is_over:
            if not after.game.turns_over and not after.hands[before.player]:
                return [f"That was the last card for {names[before.player]}, which ends the hand."]
            held = ", and ".join(f"{_held(after, seat)} for {names[seat]}" for seat in (0, 1))
            return [f"Neither player can place: {_calls(after)}. That leaves {held}."]
        if after.player == other and after.legal_moves[-1] is not PASS:
            return []
        why = "no cards left"
        if after.hands[other]:
            why = f"{_calls(after)}, but the hand has only {_held(after, other)}"
        if after.player == other:
            return [f"No place for {names[other]}: {why}. The choice is to turn or pass."]
        return [f"A missed turn for {names[other]}: {why}."]

    def calls_for(self, state: "CombinationState") -> str:
        return f"{_calls(state).capitalize()}."

    def read_move(self, typed: str) -> str:
        """`10b b3` serves for `10B@b3`."""
        return typed if "@" in typed else "@".join(typed.split())

    def read_deal(self, cards: list[str]) -> str:
        """A spreadsheet's row has forty cells, and no slashes."""
        if "/" in cards:
            return " ".join(cards)
        if strays := [card for card in cards if card not in CARD_NAMED]:
            stray = f"'{one_line(strays[0], 20)}' is not a card such as 7R or 10B"
            is_extra = len(cards) - len(strays) == 40
            raise UsageError(f"{stray}; keep only the 40 cards" if is_extra else stray)
        if len(cards) != 40:
            raise UsageError(f"it has {count(len(cards), 'card')}, where 40 are needed")
        return " ".join([*cards[:16], "/", *cards[16:28], "/", *cards[28:]])

    def styled(self, text: str) -> Line:
        return [
            Span(piece, _CARD_STYLES[piece[-1]] if _CARD.fullmatch(piece) else "")
            for piece in _CARD.split(text)
        ]

    def board(self, state: "CombinationState", viewer: int | None = None) -> Board:
        down = state.face_down
        piles = [
            _CARDS[pile[0].code]
            if len(pile) == 1 and at not in down
            else _pile(bytes(map(_code, pile)), at in down)
            for at, pile in enumerate(state.piles)
        ]
        return [
            Part(tuple(piles), "", None, 4, _COLUMNS, _ROWS),
            *map(_badge, state.colours, (0, 1)),
            *[_hand(bytes(map(_code, hand)), seat) for seat, hand in enumerate(state.hands)],
        ]

    def marks(self, state: "CombinationState", board: Board, earlier: Board) -> Marks:
        at = state.history[-1].position if state.history else None
        return {} if at is None else {(0, at): PLAYED}

    def touched(self, state: "CombinationState", move: Move, board: Board) -> list[Spot]:
        hand = 3 + state.player
        held = [at for at, card in enumerate(board[hand].places) if card.short == str(move.card)]
        return [(hand, at) for at in held[:1]] + [
            (0, at) for at in POSITIONS if at == move.position
        ]

    def position_lines(self, state: "CombinationState") -> str:
        tops, piles = zip(*map(_pile_fields, state._piles), strict=True)
        down = [POSITION_NAMES[at] for at in sorted(state.face_down)] if state._face_down else ()
        return (
            f"{super().position_lines(state)}colour\t{state.colours[state.player]}\n"
            f"layout{''.join(tops)}\npiles{''.join(piles)}\n"
            f"{protocol_line('down', down)}mine{_hand_fields(state._mine)}\n"
            f"theirs{_hand_fields(state._theirs)}\n"
        )


@lru_cache(maxsize=8192)
def _pile(codes: bytes, is_down: bool) -> Piece:
    cards = tuple([_CARDS[code] for code in reversed(codes)])
    if is_down:
        return Piece("card", hidden=True, pile=cards)
    return cards[0]._replace(pile=cards)


@lru_cache(maxsize=64)
def _hand(codes: bytes, seat: int) -> Part:
    cards = tuple([_CARDS[code] for code in codes])
    return Part(cards, "" if cards else "no cards", seat, look="hand")


@cache
def _badge(colour: str, seat: int) -> Part:
    return Part((), f"{_SUITS[colour]} {_COLOURS[colour]}", seat)


def _calls(state: "CombinationState") -> str:
    tops, down = [pile[-1].value for pile in state.piles], state.face_down
    wanted = {
        rank(tops[a] + tops[b])
        for at in POSITIONS
        for a, b in flanking_pairs(at)
        if down.isdisjoint((at, a, b))
    }
    return f"the layout calls for {_listed(wanted, 'or')}" if wanted else "no position is open"


def _held(state: "CombinationState", seat: int) -> str:
    return _listed({card.value for card in state.hands[seat]}, "and") or "no cards"


def _listed(values: Iterable[int], last_joint: str) -> str:
    return f" {last_joint} ".join(", ".join(map(str, sorted(values))).rsplit(", ", 1))


@lru_cache(maxsize=8192)
def _pile_fields(codes: bytes) -> tuple[str, str]:
    """Its top card, and all its cards, each as a field with its tab."""
    return f"\t{CARDS[codes[-1]]}", "\t" + ",".join([str(CARDS[code]) for code in codes])


@lru_cache(maxsize=64)
def _hand_fields(codes: bytes) -> str:
    return "".join([f"\t{CARDS[code]}" for code in codes])
