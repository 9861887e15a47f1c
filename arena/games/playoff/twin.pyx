# cython: nonecheck=False
"""`games/playoff/state.py` in C. That is the reference, and the tests hold the two equal.

A bot can pass anything to anything here, so every number from outside is checked before use.
"""

cimport cython

import copyreg

from arena.games.interface import find_move
from arena.games.playoff import state as reference

cdef enum:
    PRIVILEGE = 1  # in a hand's mask
    STOP = 0  # as a move; its bit in a mask of legal moves is that of the privilege
    ALL_CARDS = 0b11111111110
    TAILS = 11 * 11 * 11
    LONGEST_HAND = 22  # twenty cards, and each player stops once

cdef struct Position:
    int tail, mine, theirs, legal, player, points, length
    bint alone
    unsigned char moves[LONGEST_HAND]

cdef tuple LEGAL = tuple(reference.MOVES)
cdef tuple MOVES = (reference.STOP, *reference.VALUES)
cdef tuple NO_SCORE = (0, 0)
# For the line protocol, each with the tab before it.
cdef tuple CARD_FIELDS = ("", *[f"\t{card}" for card in reference.VALUES])
cdef list MASK_FIELDS = [None] * 2048  # made on first use
cdef dict known_plays = {}


@cython.final
cdef class Plays:
    """A rule set's masks for each tail."""

    cdef unsigned short ordinary[TAILS]
    cdef unsigned short privileged[TAILS]


cdef Plays plays_of(game):
    cdef Plays plays = known_plays.get(type(game))
    cdef int tail
    if plays is None:
        plays = Plays()
        for tail in range(TAILS):
            ordinary, privileged = game._plays[tail]
            plays.ordinary[tail] = <int>ordinary & ALL_CARDS
            plays.privileged[tail] = <int>privileged & ALL_CARDS
        known_plays[type(game)] = plays
    return plays


cdef object SharedViews = reference.SharedViews


cdef class Compiled:
    """Cython wants a compiled class as the first base."""


@cython.no_gc
cdef class PlayoffState(Compiled, SharedViews):
    cdef object start
    cdef Plays plays  # None until the state has been set up, and till then no move is legal
    cdef Position now

    @property
    def legal_moves(self):
        """Cards in rising order, then "stop" where it is legal. Empty when the hand is over."""
        return LEGAL[self.now.legal]

    @property
    def is_over(self):
        """Whether this hand has ended."""
        return self.now.legal == 0

    @property
    def player(self):
        """Who moves, 0 or 1. Inside `play`, that is you."""
        return self.now.player

    @property
    def scores(self):
        """This hand's points so far, for players 0 and 1."""
        if not self.now.points:
            return NO_SCORE
        if self.now.player:
            return 0, self.now.points
        return self.now.points, 0

    @property
    def history(self):
        """This hand's moves."""
        cdef int index
        return tuple([MOVES[self.now.moves[index]] for index in range(self.now.length)])

    @property
    def hands(self):
        """Each player's cards, in rising order."""
        mine, theirs = LEGAL[self.now.mine & ALL_CARDS], LEGAL[self.now.theirs & ALL_CARDS]
        return (theirs, mine) if self.now.player else (mine, theirs)

    @property
    def privileges(self):
        """Whether each player has a privilege left."""
        mine, theirs = self.now.mine & PRIVILEGE != 0, self.now.theirs & PRIVILEGE != 0
        return (theirs, mine) if self.now.player else (mine, theirs)

    def apply(self, move):
        """The state after a move, given as itself or as its text."""
        return after(self, move)

    @cython.binding(True)
    def second_hand(self):
        """From a finished hand 1, the start of hand 2."""
        start = self._second_start()
        game = start.game
        first, second = self.privileges if game.carries_over else (game.has_privilege,) * 2
        return opening(start, ALL_CARDS + int(second), ALL_CARDS + int(first))

    @cython.binding(True)
    def position_key(self):
        cdef long long key = self.now.tail
        key = key << 23 | self.now.mine << 12 | self.now.theirs << 1 | self.now.alone
        return key if self.now.legal else -key

    def __eq__(self, other):
        return (
            type(other) is type(self)
            and self.position_key() == other.position_key()
            and (self.player, self.scores, self.start) == (other.player, other.scores, other._start)
        )

    def __hash__(self):
        return hash((self.position_key(), self.scores, self.start.deal))

    def __reduce__(self):
        """As the reference's slots, so that either can load the other's pickles."""
        cdef Position *now = &self.now
        slots = dict(
            _start=self._start, _history=self.history, _player=now.player, _scores=self.scores,
            _legal=self.legal_moves, _mine=now.mine, _theirs=now.theirs, _tail=now.tail,
            _alone=now.alone,
        )
        return copyreg.__newobj__, (type(self),), (None, slots)

    def __setstate__(self, pickled):
        slots = pickled[1]
        cdef Position now
        cdef Plays plays = plays_of(slots["_start"].game)
        cdef bytes moves = bytes([MOVES.index(move) for move in slots["_history"]])
        now.tail = below(TAILS, slots["_tail"])
        now.mine, now.theirs = below(2048, slots["_mine"]), below(2048, slots["_theirs"])
        now.legal, now.player = LEGAL.index(slots["_legal"]), below(2, slots["_player"])
        now.points, now.alone = slots["_scores"][now.player], bool(slots["_alone"])
        now.length = below(LONGEST_HAND + 1, len(moves))
        for index in range(now.length):
            now.moves[index] = moves[index]
        start = slots["_start"]
        if self.plays is not None:
            raise AttributeError("a PlayoffState is read-only")
        self.start, self.plays, self.now = start, plays, now

    def _turn_lines(self):
        """As the display's `turn_lines`, which would cost more than a quick program's move."""
        cdef Position *now = &self.now
        cdef int index
        start, earlier = self._start, self.earlier_scores
        starter = "\t".join(start.deal.split())
        played = "".join([CARD_FIELDS[now.moves[index]] for index in range(now.length)])
        return (
            f"hand\t{start.number}\n"
            f"scores\t{earlier[now.player] + now.points}\t{earlier[1 - now.player]}\n"
            f"row\t{starter}{played}\n"
            f"mine{fields_of(now.mine & ALL_CARDS)}\ntheirs{fields_of(now.theirs & ALL_CARDS)}\n"
            f"privileges\t{now.mine & PRIVILEGE}\t{now.theirs & PRIVILEGE}\n"
            f"legal{fields_of(now.legal)}\n"
        )

    @property
    def _start(self):
        if self.plays is None:
            raise AttributeError("this state was never set up")
        return self.start

    @property
    def _alone(self):
        return self.now.alone


def opening(start, opener, other):
    cdef PlayoffState state = PlayoffState.__new__(PlayoffState)
    cdef Position *now = &state.now
    state.start, state.plays = start, plays_of(start.game)
    now.tail = below(TAILS, reference.read_deal(start.deal)[1])
    now.player = below(2, start.number - 1)
    now.mine, now.theirs = below(2048, opener), below(2048, other)
    now.legal = state.plays.ordinary[now.tail]
    if now.mine & PRIVILEGE:
        now.legal |= state.plays.privileged[now.tail]
    return state


cdef PlayoffState after(PlayoffState before, move):
    cdef int card = legal_card(before, move)
    if card < 0:
        card = MOVES.index(find_move(before.legal_moves, move))
    if not before.now.legal >> card & 1 or before.now.length == LONGEST_HAND:
        raise ValueError("the position has been altered")

    cdef PlayoffState state = PlayoffState.__new__(PlayoffState)
    cdef Plays plays = before.plays
    state.start, state.plays, state.now = before.start, plays, before.now
    cdef Position *now = &state.now
    now.moves[now.length] = card
    now.length += 1
    if card == STOP and now.alone:
        go_on_alone(now, 0)
    elif card == STOP:
        swap(now)
        go_on_alone(now, choices(plays, now.tail, now.mine))
    else:
        if now.mine & PRIVILEGE and plays.privileged[now.tail] >> card & 1:
            now.mine ^= PRIVILEGE
        now.mine ^= 1 << card
        now.tail = now.tail % 121 * 11 + card
        now.legal = 0 if now.alone else choices(plays, now.tail, now.theirs)
        if now.legal:
            swap(now)
        else:
            go_on_alone(now, choices(plays, now.tail, now.mine))
    return state


cdef inline int legal_card(PlayoffState state, move) noexcept:
    """Python keeps one object for each small number, so a card is known by its identity."""
    cdef int card
    for card in range(11):
        if state.now.legal >> card & 1 and move is MOVES[card]:
            return card
    return -1


cdef inline int choices(Plays plays, int tail, int hand) noexcept:
    cdef int legal = hand & plays.ordinary[tail]
    if hand & PRIVILEGE and hand & plays.privileged[tail]:
        return (legal or 1 << STOP) | hand & plays.privileged[tail]
    return legal


cdef inline void swap(Position *now) noexcept:
    now.player, now.mine, now.theirs = 1 - now.player, now.theirs, now.mine


cdef inline void go_on_alone(Position *now, int legal) noexcept:
    """The other player has lost."""
    now.alone, now.legal = True, legal
    now.points = 0 if legal else played(now.mine) * played(now.theirs)


cdef inline int played(int hand) noexcept:
    cdef int card, count = 10
    for card in range(1, 11):
        count -= hand >> card & 1
    return count


cdef str fields_of(int mask):
    if MASK_FIELDS[mask] is None:
        MASK_FIELDS[mask] = "".join([f"\t{move}" for move in LEGAL[mask]])
    return MASK_FIELDS[mask]


cdef int below(int limit, int number) except -1:
    if not 0 <= number < limit:
        raise ValueError("the position has been altered")
    return number


# Pickles and error messages name it as they do the reference.
PlayoffState.__module__, PlayoffState.__name__ = "arena.games.playoff", "PlayoffState"
