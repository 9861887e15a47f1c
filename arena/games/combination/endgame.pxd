# C types for endgame.py.

cimport cython

from arena.games.combination.endgame_table cimport Table, Wide

cdef int _TWICE, _PASS, _NO_MOVE, _FAR, _MOST_MOVES, _FEWEST_TO_STORE, _FEWEST_TO_LOOK_AHEAD
cdef int[21] _RANK
cdef int[16] _SLOTS_USING, _FLANKED
cdef int[64] _FLANKED_SLOT, _OTHER_FLANK
cdef unsigned short[2048] _POSITIONS_OF
cdef int[37] _BIT_NUMBER
cdef Wide[2816] _LAID_KEY
cdef Wide[44] _HAND_KEY
cdef Wide[16] _WORTH_KEY, _DOWN_KEY


@cython.final
cdef class Search:
    cdef readonly Wide searched
    cdef object _check_in
    cdef Table _table
    cdef bint _turns_over, _captures_piles, _is_plain
    cdef int _open, _face_down, _cards, _listed
    cdef Wide _key, _next_check
    cdef int[16] _tops, _worth, _heights
    cdef Wide[16] _pile_keys
    cdef int[11] _needs
    cdef int[4608] _moves

    @cython.locals(at=int, colour=int, mine=Wide, theirs=Wide, low=int, high=int, value=int, target=int)
    cpdef int gain(self, state, int guess) except? -999

    @cython.locals(hand=Wide, code=int)
    cdef Wide _read_hand(self, cards, int colour) except *

    @cython.locals(
        is_stored=bint, key=Wide, check=Wide, entry=int, low=int, high=int, first_try=int,
        first=int, end=int, best=int, looks_ahead=bint, index=int, move=int,
    )
    cdef int _value(self, int colour, Wide mine, Wide theirs, int alpha, int beta) except? -999

    @cython.locals(
        key=Wide, cards=int, open_slots=int, face_down=int, value=int, code=int, at=int, top=int,
        worth=int, points=int, height=int, pile_key=Wide,
    )
    cdef int _try(self, int move, int colour, Wide mine, Wide theirs, int alpha, int beta) except? -999

    @cython.locals(top=int)
    cdef inline int _points(self, int move, int colour) noexcept

    @cython.locals(top=int, height=int, key=Wide)
    cdef inline void _lay(self, int at, int code) noexcept

    @cython.locals(index=int, other=int)
    cdef inline void _set_needs(self, int at, int old, int new) noexcept

    cdef void _turn(self, int at) noexcept

    @cython.locals(codes=int)
    cdef inline bint _can_place(self, Wide hand) noexcept

    @cython.locals(first=int, codes=int, code=int, slots=int, positions=int, move=int, index=int)
    cdef int _list_moves(self, int colour, Wide hand) except -1

    @cython.locals(move=int, is_useful=bint)
    cdef void _list_turns(self) noexcept

    @cython.locals(
        end=int, index=int, move=int, open_slots=int, at=int, top=int, worth=int, joins_pile=bint,
        threat=int, reply=int,
    )
    cdef int _look_ahead(self, int first, int colour, Wide theirs) except -1

    @cython.locals(chosen=int, index=int, move=int)
    cdef inline int _take_best(self, int first, int first_try) noexcept


cdef int _checked(int code) except -1
cdef int _lowest(int mask) noexcept

@cython.locals(bit=Wide)
cdef Wide _with(Wide hand, int code) noexcept

@cython.locals(bit=Wide)
cdef Wide _without(Wide hand, int code) noexcept
