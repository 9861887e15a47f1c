"""How PLAY-OFF looks to people."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from arena.games.display import Display, Key, Line, Span, protocol_line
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


class PlayoffDisplay(Display["PlayoffState"]):
    starter = "playoff"
    legend = "The last three cards of the row are in [brackets]."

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

    def read_deal(self, cards: list[str]) -> str:
        return " ".join(cards)

    def draw(self, state: "PlayoffState", names: Sequence[str]) -> list[Line]:
        width = max(len(name) for name in (*names, "Row"))
        lines = [[Span(f"{'Row':{width}}  "), *self.draw_in_one_line(state)]]
        for name, hand, privilege in zip(names, state.hands, state.privileges, strict=True):
            cards = (str(card) if card in hand else "·" * len(str(card)) for card in range(1, 11))
            held = Span(" ".join(cards), "green")
            lines.append([Span(f"{name:{width}}  "), held, Span("  + privilege" * privilege)])
        return lines

    def draw_in_one_line(self, state: "PlayoffState") -> Line:
        """The last three cards, which decide the next move, are in brackets."""
        earlier = "".join(f"{card} " for card in state.row[:-3])
        return [Span(earlier, "dim"), Span("[{} {} {}]".format(*state.row[-3:]), "bold cyan")]

    def position_lines(self, state: "PlayoffState") -> str:
        row = "\t".join([*state.deal.split(), *map(str, state.history)]).replace("\tstop", "")
        mine, theirs = state._mine, state._theirs
        return (
            f"{super().position_lines(state)}row\t{row}\n{_held(mine)[0]}{_held(theirs)[1]}"
            f"privileges\t{mine & 1}\t{theirs & 1}\n"
        )

    def frame(self, state: "PlayoffState") -> dict[str, Any]:
        frame: dict[str, Any] = {"row": state.row, "hands": state.hands}
        if state.history and state.history[-1] != "stop":
            frame["at"] = len(state.row) - 1
        if state.game.has_privilege:
            frame["privileges"] = state.privileges
        return frame


@cache
def _held(mask: int) -> tuple[str, str]:
    """A hand's line as the mover's, and as the other's."""
    cards = [card for card in range(1, 11) if mask >> card & 1]
    return protocol_line("mine", cards), protocol_line("theirs", cards)


def _why_stuck(state: "PlayoffState", seat: int) -> str:
    hand, row = state.hands[seat], state.row
    if not hand:
        return "all ten cards are played"
    plays, privileged = state.game.ordinary_plays(*row[-3:]), state.game.privileged_plays(*row[-2:])
    if state.privileges[seat]:
        plays += privileged
    wanted = {card: words for card, _, words in reversed(plays)}
    calls = " or ".join(f"{card} ({words})" for card, words in sorted(wanted.items()))
    spent = ", and the privilege is spent" if any(play[0] in hand for play in privileged) else ""
    return f"the row calls for {calls}, already played{spent}"
