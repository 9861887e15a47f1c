# C types for match.py.

cimport cython


@cython.final
cdef class Match:
    cdef readonly object state, last
    cdef readonly list moves, hand_moves, hands
    cdef readonly dict faults
    cdef readonly bint is_over
    cdef object _game, _legal
    cdef dict _known
    cdef bint _is_refereed

    cpdef bint play(self, text) except -1
    cdef _apply(self, move, text)
    cdef _move_on(self)
    cdef _end_hand(self)
