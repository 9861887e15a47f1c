# cython: nonecheck=False
"""`games/combination/state.py` in C. That is the reference, and the tests hold the two equal.

A bot can pass anything to anything here, so every number from outside is checked before use.
"""

cimport cython
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.string cimport memcpy, memmove

import copyreg

from arena.games.combination import cards, layout
from arena.games.combination import state as reference
from arena.games.combination.cards import read_deal
from arena.games.interface import find_move

cdef enum:
    CODES = 22  # cards' codes run from 2 to 21
    PASS = 16  # a move's code; those below turn a position, and those from 32 place a card
    MOST_LEGAL = 40  # twenty slots, each of which calls for one value, in two colours
    LONGEST_HAND = 112  # 48 placings, a pass before each, and 16 turns

ctypedef unsigned char Byte

cdef struct Position:
    unsigned int needs[11]
    int scores[2]
    unsigned short face_down
    Byte laid[40]  # the piles, one after another
    Byte starts[17]  # where each begins
    Byte hands[2][12]  # each player's, sorted
    Byte held[2]
    Byte player, hand_number, is_over, turns_over, captures_piles, length

cdef object Move = cards.Move
cdef tuple CARDS = tuple([cards.CARDS.get(code) for code in range(CODES)])
cdef tuple MOVES = (
    *cards.TURNS, cards.PASS, *[None] * 15, *[move for row in cards.PLACINGS.values() for move in row]
)
cdef tuple LONE_CARDS = tuple([(card,) for card in CARDS])
cdef tuple COLOURS = (("R", "B"), ("B", "R"))
# For the line protocol, each with what separates it from the one before.
cdef tuple CARD_FIELDS = tuple([f"\t{card}" for card in CARDS])
cdef tuple CARDS_ABOVE = tuple([f",{card}" for card in CARDS])
cdef tuple MOVE_FIELDS = tuple([f"\t{move}" for move in MOVES])
cdef tuple POSITION_FIELDS = tuple([f"\t{name}" for name in cards.POSITION_NAMES])

cdef unsigned int[16] SLOTS_AT = layout.SLOTS_AT
cdef unsigned int[16] SLOTS_USING = layout.SLOTS_USING
cdef Byte[21] RANK = layout.RANK
cdef Byte[16] FLANKED = [len(slots) for slots in layout.FLANKED_BY]
cdef unsigned int[64] FLANKED_SLOT = layout.FLANKED_SLOT
cdef Byte[64] OTHER_FLANK = layout.OTHER_FLANK
cdef unsigned short[2048] POSITIONS_OF = layout.POSITIONS_OF
cdef Byte[37] BIT_NUMBER = layout.BIT_NUMBER


cdef object SharedViews = reference.SharedViews


cdef class Compiled:
    """Cython wants a compiled class as the first base."""


@cython.no_gc
cdef class CombinationState(Compiled, SharedViews):
    cdef object start  # None until the state has been set up
    cdef tuple legal, points  # made on first use
    cdef Py_hash_t known_hash
    cdef Position now
    cdef unsigned short moves[LONGEST_HAND]

    @property
    def legal_moves(self):
        """By card and then by position; or the turns and then `pass`. Empty at the end."""
        if self.legal is None:
            self.legal = list_moves(position_of(self))
        return self.legal

    @property
    def is_over(self):
        """Whether this hand has ended."""
        return self.now.is_over != 0

    @property
    def player(self):
        """Who moves, 0 or 1. Inside `play`, that is you."""
        return self.now.player

    @property
    def scores(self):
        """This hand's points so far, for players 0 and 1."""
        if self.points is None:
            self.points = (self.now.scores[0], self.now.scores[1])
        return self.points

    @property
    def hand_number(self):
        """1 or 2."""
        return self.now.hand_number

    @property
    def history(self):
        """This hand's moves."""
        return moves_of(self.moves, self.now.length)

    @property
    def piles(self):
        """The sixteen piles, each with its top card last."""
        cdef Position *now = position_of(self)
        cdef tuple piles = PyTuple_New(16)
        cdef int at
        for at in range(16):
            put(piles, at, cards_of(now.laid + now.starts[at], now.starts[at + 1] - now.starts[at]))
        return piles

    @property
    def hands(self):
        """Each player's cards, sorted."""
        cdef Position *now = position_of(self)
        return cards_of(now.hands[0], now.held[0]), cards_of(now.hands[1], now.held[1])

    @property
    def colours(self):
        """Each player's colour, "R" or "B"."""
        return COLOURS[self.now.hand_number == 2]

    @property
    def face_down(self):
        """The positions that are out of play."""
        cdef int at
        return frozenset([at for at in range(16) if self.now.face_down >> at & 1])

    def apply(self, move):
        """The state after a move, given as itself or as its text."""
        return after(self, move)

    @cython.binding(True)
    def second_hand(self):
        """From a finished hand 1, the start of hand 2, with cards and colours swapped."""
        return opening(self._second_start())

    @cython.binding(True)
    def position_key(self):
        cdef Position *now = position_of(self)
        cdef tuple key = PyTuple_New(20)
        cdef int at
        for at in range(16):
            put(key, at, (<char *>now.laid)[now.starts[at]:now.starts[at + 1]])
        put(key, 16, hand_of(now, now.player))
        put(key, 17, hand_of(now, 1 - now.player))
        put(key, 18, now.face_down)
        put(key, 19, (now.player + now.hand_number) & 1)
        return key

    def __eq__(self, other):
        if type(other) is not type(self):
            return False
        cdef CombinationState twin = other
        return (
            self.now.player == twin.now.player
            and self.scores == twin.scores
            and self.position_key() == twin.position_key()
            and self.start == twin.start
        )

    def __hash__(self):
        if not self.known_hash:
            self.known_hash = hash((self.position_key(), self.scores, self.start.deal))
        return self.known_hash

    def __reduce__(self):
        """As the reference's slots, so that either can load the other's pickles."""
        key = self.position_key()
        slots = dict(
            _start=self._start, _history=self.history, _player=self.player, _scores=self.scores,
            _legal=self.legal_moves, _over=self.is_over, _needs=self.now.needs,
            _piles=list(key[:16]), _mine=key[16], _theirs=key[17], _face_down=key[18],
        )
        return copyreg.__newobj__, (type(self),), (None, slots)

    def __setstate__(self, pickled):
        """Plays the moves again, so that no pickle can make a position that the rules cannot."""
        slots = pickled[1]
        cdef CombinationState made = opening(slots["_start"])
        for move in slots["_history"]:
            made = after(made, move)
        if self.start is not None:
            raise AttributeError("a CombinationState is read-only")
        self.start, self.now, self.points = made.start, made.now, None
        memcpy(self.moves, made.moves, sizeof(self.moves))

    def _turn_lines(self):
        """As the display's `turn_lines`, which would cost more than a quick program's move."""
        cdef Position *now = position_of(self)
        cdef int at, index, mine = now.player, theirs = 1 - now.player
        earlier = self.earlier_scores
        cdef list parts = [
            f"hand\t{<int>now.hand_number}\nscores\t{earlier[mine] + now.scores[mine]}"
            f"\t{earlier[theirs] + now.scores[theirs]}\ncolour\t{self.colours[mine]}\nlayout"
        ]
        for at in range(16):
            parts.append(CARD_FIELDS[now.laid[now.starts[at + 1] - 1]])
        parts.append("\npiles")
        for at in range(16):
            parts.append(CARD_FIELDS[now.laid[now.starts[at]]])
            for index in range(now.starts[at] + 1, now.starts[at + 1]):
                parts.append(CARDS_ABOVE[now.laid[index]])
        parts.append("\ndown")
        for at in range(16):
            if now.face_down >> at & 1:
                parts.append(POSITION_FIELDS[at])
        for at in range(2):
            parts.append("\ntheirs" if at else "\nmine")
            for index in range(now.held[mine ^ at]):
                parts.append(CARD_FIELDS[now.hands[mine ^ at][index]])
        parts.append("\nlegal")
        for move in self.legal_moves:
            parts.append(MOVE_FIELDS[move.code])
        parts.append("\n")
        return "".join(parts)

    @property
    def _start(self):
        position_of(self)
        return self.start


def opening(start):
    cdef CombinationState state = CombinationState.__new__(CombinationState)
    cdef Position *now = &state.now
    cdef int at, opener
    if start.number not in (1, 2):
        raise ValueError("a match has two hands")
    now.hand_number = 1 if start.number == 1 else 2
    now.turns_over = bool(start.game.turns_over)
    now.captures_piles = bool(start.game.captures_piles)
    opener = now.hand_number - 1
    laid, red, black = read_deal(start.deal)
    copy_cards(now.laid, laid, 16)
    copy_cards(now.hands[opener], sorted(red), 12)
    copy_cards(now.hands[1 - opener], sorted(black), 12)
    now.held[0] = now.held[1] = 12
    for at in range(17):
        now.starts[at] = at
    for at in range(16):
        open_slots(now, at)
    give_turn(now, opener)
    state.start = start
    return state


cdef CombinationState after(CombinationState before, move):
    cdef Position *now = position_of(before)
    cdef long code = code_of(move)
    if not can_place(now, code):
        code = code_of(find_move(before.legal_moves, move))
        if now.is_over or not (0 <= code <= PASS or can_place(now, code)):
            raise ValueError("a move has been altered")
    if now.length == LONGEST_HAND:
        raise ValueError("the deal has been altered")

    cdef CombinationState state = CombinationState.__new__(CombinationState)
    state.start, state.now = before.start, before.now
    memcpy(state.moves, before.moves, now.length * sizeof(unsigned short))
    state.moves[now.length] = code
    now = &state.now
    now.length += 1
    if code < PASS:
        turn_over(now, code)
    if code <= PASS or not place(now, code >> 4, code & 15):
        state.points = before.points
    give_turn(now, 1 - now.player)
    return state


cdef inline long code_of(move) except? -1:
    return move.code if type(move) is Move else -1


cdef inline bint can_place(Position *now, long code) noexcept:
    if now.is_over or not 32 <= code < 16 * CODES:
        return False
    return now.needs[code >> 5] & SLOTS_AT[code & 15] and find_in_hand(now, code >> 4) >= 0


cdef inline int find_in_hand(Position *now, int card) noexcept:
    cdef int index
    for index in range(now.held[now.player]):
        if now.hands[now.player][index] == card:
            return index
    return -1


cdef int place(Position *now, int card, int at) noexcept:
    """Returns the points that it scores."""
    cdef Byte *hand = now.hands[now.player]
    cdef int index, last = now.held[now.player] - 1, end = now.starts[at + 1]
    cdef int top = now.laid[end - 1], taken = (top ^ card) & 1, points = 0
    for index in range(find_in_hand(now, card), last):
        hand[index] = hand[index + 1]
    now.held[now.player] = last
    if taken and now.captures_piles:
        taken = end - now.starts[at]
        for index in range(now.starts[at], end):
            points += now.laid[index] >> 1
    elif taken and top & 1 == (now.player + now.hand_number) & 1:  # the mover's own colour
        index = last
        while index and hand[index - 1] > top:
            hand[index] = hand[index - 1]
            index -= 1
        hand[index] = top
        now.held[now.player] += 1
    elif taken:
        points = top >> 1
    now.scores[now.player] += points

    if taken != 1:
        memmove(now.laid + end + 1 - taken, now.laid + end, now.starts[16] - end)
        for index in range(at + 1, 17):
            now.starts[index] += 1 - taken
    now.laid[end - taken] = card

    cdef int other, old
    for index in range(4 * at, 4 * at + FLANKED[at]):
        other = top_value(now, OTHER_FLANK[index])
        old = RANK[(top >> 1) + other]
        if now.needs[old] & FLANKED_SLOT[index]:  # not so where a face-down position has closed it
            now.needs[old] ^= FLANKED_SLOT[index]
            now.needs[RANK[(card >> 1) + other]] |= FLANKED_SLOT[index]
    return points


cdef inline int top_value(Position *now, int at) noexcept:
    return now.laid[now.starts[at + 1] - 1] >> 1


cdef void open_slots(Position *now, int at) noexcept:
    cdef int index
    for index in range(4 * at, 4 * at + FLANKED[at]):
        now.needs[RANK[top_value(now, at) + top_value(now, OTHER_FLANK[index])]] |= FLANKED_SLOT[index]


cdef void turn_over(Position *now, int at) noexcept:
    cdef int value
    now.face_down |= 1 << at
    for value in range(11):
        now.needs[value] &= ~SLOTS_USING[at]


cdef inline void give_turn(Position *now, int player) noexcept:
    """Offer `player` the turn, or pass it on, or end the hand."""
    if now.turns_over or (now.held[0] and now.held[1]):
        if has_placing(now, player):
            now.player = player
            return
        if has_placing(now, 1 - player):
            now.player = player if now.turns_over else 1 - player
            return
    now.is_over, now.player = True, 0


cdef inline bint has_placing(Position *now, int player) noexcept:
    cdef int index
    for index in range(now.held[player]):
        if now.needs[now.hands[player][index] >> 1]:
            return True
    return False


cdef tuple list_moves(Position *now):
    cdef unsigned short codes[MOST_LEGAL]
    cdef int index, card, previous = 0, count = 0
    cdef unsigned int slots, positions
    if now.is_over:
        return ()
    for index in range(now.held[now.player]):
        card = now.hands[now.player][index]
        slots = now.needs[card >> 1] if card != previous else 0
        positions = POSITIONS_OF[slots & 1023] | POSITIONS_OF[1024 + (slots >> 10)]
        previous = card
        while positions:
            codes[count] = 16 * card + BIT_NUMBER[(positions & (0 - positions)) % 37]
            count += 1
            positions &= positions - 1
    if not count:
        for index in range(PASS + 1):
            if not now.face_down >> index & 1:
                codes[count] = index
                count += 1
    return moves_of(codes, count)


cdef inline Position *position_of(CombinationState state) except NULL:
    if state.start is None:
        raise AttributeError("this state was never set up")
    return &state.now


cdef copy_cards(Byte *place, codes, int count):
    cdef int index, code
    for index in range(count):
        code = codes[index]
        if not 2 <= code < CODES:
            raise ValueError("the deal has been altered")
        place[index] = code


cdef inline bytes hand_of(Position *now, int player):
    return (<char *>now.hands[player])[:now.held[player]]


cdef inline tuple cards_of(Byte *codes, int count):
    if count == 1:
        return LONE_CARDS[codes[0]]
    cdef tuple found = PyTuple_New(count)
    cdef int index
    for index in range(count):
        put(found, index, CARDS[codes[index]])
    return found


cdef inline tuple moves_of(unsigned short *codes, int count):
    cdef tuple found = PyTuple_New(count)
    cdef int index
    for index in range(count):
        put(found, index, MOVES[codes[index]])
    return found


cdef inline void put(tuple new, int index, item) noexcept:
    Py_INCREF(item)
    PyTuple_SET_ITEM(new, index, item)


# Pickles and error messages name it as they do the reference.
CombinationState.__module__, CombinationState.__name__ = "arena.games.combination", "CombinationState"
