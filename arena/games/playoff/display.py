"""How PLAY-OFF looks to people."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from arena.games.board import PLAYED, Board, Marks, Part, Piece, Spot
from arena.games.display import OUTLINES, Display, Key, protocol_line
from arena.games.interface import Reason
from arena.text import count

if TYPE_CHECKING:
    from arena.games.playoff.state import PlayoffState

_SUMS = (
    "Add a card to the row: the last digit of the sum of its last two or last three cards, "
    "where 0 counts as 10. After 3 7 2, that is 9 (7+2) or 2 (3+7+2=12)."
)
_SUM_OR_DIFFERENCE = (
    "Add a card to the row: the last digit of the sum, or the difference, of its last two cards, "
    "where 0 counts as 10. After 3 7 2, that is 9 (7+2) or 5 (7-2)."
)
_SCORING = {
    "The end": "The first who cannot play loses the hand. The other plays on alone while able.",
    "Points": "Only the winner scores: one player's number of cards played times the other's.",
}
_PRIVILEGES = {
    "playoff-match": "Once a hand, each player may match the row's last card instead.",
    "playoff-difference": (
        "Once a match, each player may play the difference of the last two cards instead."
    ),
}
_STOP = "Declines the privilege when it is the only play. That counts as being unable to play."
_SUITS = ("red", "♥"), ("black", "♠"), ("black", "♣")  # each player's, and the starters'
_BRACKETS = {3: "[{}", 2: "{}", 1: "{}]"}  # round the last three, which decide the next move


class PlayoffDisplay(Display["PlayoffState"]):
    starter = "playoff"
    legend = "The last three cards of the row are in [brackets]."
    page_legend = OUTLINES, ("Suits", "They only show who played a card. Clubs started the row.")
    fits_one_line = True

    def key(self) -> Key:
        name = self.game.name
        key = {
            "Cards": "Each player holds 1 to 10. Three other cards start the row.",
            "A move": _SUM_OR_DIFFERENCE if name == "playoff-sum-or-difference" else _SUMS,
        }
        if name in _PRIVILEGES:
            key |= {"Privilege": _PRIVILEGES[name], "stop": _STOP}
        return key | _SCORING | {"A match": super().key()["A match"]}

    def explain(self, state: "PlayoffState", move: Any) -> Reason:
        places, words = state.reason(move)
        working, comma, note = words.partition(",")
        if "=" in working and not working.endswith(f"={move}"):
            words = f"{working}, so {move}{comma}{note}"
        return Reason(places, words + (", playing on alone" if state._alone and places else ""))

    def remarks(
        self, before: "PlayoffState", after: "PlayoffState", names: Sequence[str]
    ) -> list[str]:
        if not after._alone:
            return []
        remarks, stopped = [], after.history[-1] == "stop"
        winner, loser = after.player, 1 - after.player
        if not before._alone:
            if not stopped:
                remarks.append(f"No play for {names[loser]}: {_why_stuck(after, loser)}.")
            rest = "" if after.is_over else f", and leaves {names[winner]} to play on alone"
            remarks.append(f"That loses the hand for {names[loser]}{rest}.")
        if after.is_over:
            if not (stopped and before._alone):
                why = _why_stuck(after, winner)
                repeated = bool(remarks) and not stopped and why == _why_stuck(after, loser)
                reason = " either" if repeated else f": {why}"
                remarks.append(f"No play for {names[winner]}{reason}.")
            own, other = (10 - len(after.hands[seat]) for seat in (winner, loser))
            remarks.append(
                f"Cards played: {own} by {names[winner]} × {other} by {names[loser]} = "
                f"{count(after.scores[winner], 'point')}."
            )
        return remarks

    def calls_for(self, state: "PlayoffState") -> str:
        return f"The row calls for {_calls(state, state.player)}."

    def read_deal(self, cards: list[str]) -> str:
        return " ".join(cards)

    def board(self, state: "PlayoffState", viewer: int | None = None) -> Board:
        row, hands = _row(state), state.hands
        played = _players_of_row(state.hand_number - 1, 10 - len(hands[0]), 10 - len(hands[1]))
        from_the_end = range(len(row), 0, -1)
        board = [Part(tuple(map(_in_row, row, played, from_the_end)), "Row", look="growing")]
        board += [_hand(hand, seat) for seat, hand in enumerate(hands)]
        if state.game.has_privilege:
            board += [_privilege(held, seat) for seat, held in enumerate(state.privileges)]
        return board

    def marks(self, state: "PlayoffState", board: Board, earlier: Board) -> Marks:
        is_card = state.history and state.history[-1] != "stop"
        return {(0, len(board[0].places) - 1): PLAYED} if is_card else {}

    def touched(self, state: "PlayoffState", move: Any, board: Board) -> list[Spot]:
        return [] if move == "stop" else [(1 + state.player, move - 1)]

    def position_lines(self, state: "PlayoffState") -> str:
        row = "\t".join([*state.deal.split(), *map(str, state.history)]).replace("\tstop", "")
        mine, theirs = state._mine, state._theirs
        return (
            f"{super().position_lines(state)}row\t{row}\n{_held(mine)[0]}{_held(theirs)[1]}"
            f"privileges\t{mine & 1}\t{theirs & 1}\n"
        )


def _row(state: "PlayoffState") -> list[Any]:
    """As `state.row`, but several times as quickly, and with the starters as text."""
    return [*state.deal.split(), *[move for move in state.history if move != "stop"]]


@cache
def _players_of_row(opener: int, *played: int) -> tuple[int, ...]:
    """Three starters, then by turns until one player is left alone."""
    by_turns = (opener, 1 - opener)
    return (2, 2, 2, *[seat for turn in range(10) for seat in by_turns if turn < played[seat]])


@cache
def _in_row(value: int | str, player: int, from_the_end: int) -> Piece:
    short = _BRACKETS.get(from_the_end, "{}").format(value)
    style = "bold cyan" if from_the_end in _BRACKETS else "dim"
    return Piece("card", str(value), *_SUITS[player], short=short, style=style)


@cache
def _hand(held: tuple[int, ...], seat: int) -> Part:
    cards = [
        Piece("card", str(value), *_SUITS[seat], short=str(value), style="green")
        if value in held
        else Piece("gap", short="·" * len(str(value)), style="green")
        for value in range(1, 11)
    ]
    return Part(tuple(cards), seat=seat)


@cache
def _privilege(is_held: bool, seat: int) -> Part:
    return (
        Part((), "privilege", seat) if is_held else Part((), "privilege spent", seat, look="spent")
    )


@cache
def _held(mask: int) -> tuple[str, str]:
    """A hand's line as the mover's, and as the other's."""
    cards = [card for card in range(1, 11) if mask >> card & 1]
    return protocol_line("mine", cards), protocol_line("theirs", cards)


def _calls(state: "PlayoffState", seat: int) -> str:
    plays = state.game.ordinary_plays(*state.row[-3:])
    if state.privileges[seat]:
        plays += state.game.privileged_plays(*state.row[-2:])
    wanted = {card: words for card, _, words in reversed(plays)}
    return " or ".join(f"{card} ({words})" for card, words in sorted(wanted.items()))


def _why_stuck(state: "PlayoffState", seat: int) -> str:
    if not (hand := state.hands[seat]):
        return "all ten cards are played"
    privileged = state.game.privileged_plays(*state.row[-2:])
    spent = ", and the privilege is spent" if any(play[0] in hand for play in privileged) else ""
    return f"the row calls for {_calls(state, seat)}, already played{spent}"
