"""One match, a move at a time. It asks nobody and waits for nothing, so anything can drive it."""

from collections import defaultdict
from typing import Any

from arena.botside.wire import LONGEST_MOVE
from arena.errors import ArenaError, IllegalMove
from arena.games.interface import Game, find_move
from arena.referee.record import Hand, Record
from arena.sandbox.limits import Fault

_MOST_KNOWN = 10_000
# Each game's moves by their text, which spares a search of the legal moves on most turns.
_known_moves: defaultdict[str, dict[str, Any]] = defaultdict(dict)


class Match:
    """Its own state is the only truth: nothing that a player does to a copy counts."""

    def __init__(self, game: Game, deal: str) -> None:
        self._game, self._known = game, _known_moves[game.name]
        self.state = game.start(deal)
        self.moves: list[str] = []  # of both hands, as the game spells them
        self.hands: list[Hand] = []  # those that have ended
        self.faults: dict[int, Fault] = {}
        self.is_over = False
        self._hand_began = 0
        self._legal = self.state.legal_moves
        self._move_on()

    def play(self, text: str) -> bool:
        """Make the move that the text spells. False, with nothing changed, if it is not legal."""
        move = self._known.get(text)
        if move is None or move not in self._legal:
            try:
                move = find_move(self._legal, text)
            except IllegalMove:
                return False
            text = self._learn(move)
        self.state = state = self.state.apply(move)
        self.moves.append(text)
        self._legal = legal = state.legal_moves
        if not legal:
            self._move_on()
        return True

    def forfeit(self, fault: Fault) -> None:
        """The player to move loses the match."""
        self.faults[self.state.player] = fault
        self._end_hand()
        self.is_over = True

    def _move_on(self) -> None:
        """Past any hand that has no move left."""
        while not (self._legal or self.is_over):
            self._end_hand()
            self.is_over = len(self.hands) == 2
            if not self.is_over:
                self.state = self.state.second_hand()
                self._legal = self.state.legal_moves

    def _end_hand(self) -> None:
        self.hands.append(Hand("\t".join(self.moves[self._hand_began :]), self.state.scores))
        self._hand_began = len(self.moves)

    def _learn(self, move: object) -> str:
        text = str(move)
        if not (text.isprintable() and 0 < len(text.encode()) <= LONGEST_MOVE):
            raise ArenaError(
                f"The game '{self._game.name}' has a move, {text!r}, whose text is not one "
                "short line. arena.testing.check_game finds such faults."
            )
        if len(self._known) > _MOST_KNOWN:
            self._known.clear()
        self._known[text] = move
        return text


def follows_the_rules(game: Game, record: Record) -> bool:
    """Whether its moves, played again, give its hands and its scores."""
    if not record.hands:
        return bool(record.faults)
    try:
        match = Match(game, record.deal)
    except ValueError:
        return False
    if not all(not match.is_over and match.play(move) for move in record.all_moves()):
        return False
    if (fault := record.first_fault) and not match.is_over:
        match.forfeit(fault)
    return (match.hands, match.faults) == (record.hands, record.faults)
