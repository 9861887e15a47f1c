"""One match, a move at a time. It asks nobody and waits for nothing, so anything can drive it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from arena.botside.wire import LONGEST_MOVE
from arena.errors import ArenaError, IllegalMove
from arena.games.interface import Game, find_move, is_in_one_file, traits_of
from arena.referee.record import Hand, Record
from arena.sandbox.limits import Fault

_MOST_KNOWN = 10_000
# Each game's moves by their text, which spares a search of the legal moves on most turns.
_known_moves: defaultdict[str, dict[str, Any]] = defaultdict(dict)


class Match:
    """Its own state is the only truth: nothing that a player does to a copy counts."""

    def __init__(self, game: Game, deal: str) -> None:
        self._game, self._known = game, _known_moves[game.name]
        self.state: Any = game.start(deal)
        self.moves: list[str] = []  # of all the hands, as the game spells them
        self.hand_moves: list[str] = []  # a new list for each hand
        self.hands: list[Hand] = []  # those that have ended
        self.faults: dict[int, Fault] = {}
        self.is_over = False
        self.last = self.state  # as the latest hand ended
        self._is_refereed = is_in_one_file(game)  # it may have an opening, or chance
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
        self._apply(move, text)
        if not self._legal or self._is_refereed:
            self._move_on()
        return True

    def catch_up(self, moves: Sequence[str]) -> bool:
        """Play on to the end of a match's moves so far, of which the referee's are made again."""
        while len(self.moves) < len(moves):
            if self.is_over or not self.play(moves[len(self.moves)]):
                return False
        return self.moves[: len(moves)] == list(moves)

    def forfeit(self, fault: Fault, place: int | None = None) -> None:
        """That player, or else the one to move, loses the match."""
        self.faults[self.state.player if place is None else place] = fault
        self._end_hand()
        self.is_over = True

    def _apply(self, move: object, text: str) -> None:
        self.state = state = self.state.apply(move)
        self.moves.append(text)
        self.hand_moves.append(text)
        self._legal = state.legal_moves

    def _move_on(self) -> None:
        """Past any hand that has no move left, and any move that is the referee's to make."""
        while not self.is_over:
            if not self._legal:
                self._end_hand()
                self.is_over = len(self.hands) == len(self.hands[0].scores)
                if not self.is_over:
                    self.state, self.hand_moves = self.state.second_hand(), []
                    self._legal = self.state.legal_moves
            elif self._is_refereed and self.state.is_forced:
                move = self.state.forced_move()
                self._apply(move, self._learn(move))
            else:
                return

    def _end_hand(self) -> None:
        self.hands.append(Hand("\t".join(self.hand_moves), self.state.scores))
        self.last = self.state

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
    if not match.catch_up(record.all_moves()):
        return False
    if (fault := record.first_fault) and not match.is_over:
        # A process for a later hand may fail to load, whoever is to move.
        match.forfeit(fault, next(iter(record.faults)) if traits_of(game).hands_apart else None)
    return (match.hands, match.faults) == (record.hands, record.faults)
