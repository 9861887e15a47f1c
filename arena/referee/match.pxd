# C types for match.py.

cimport cython


@cython.final
cdef class Match:
    cdef readonly object state
    cdef readonly list moves, hands
    cdef readonly dict faults
    cdef readonly bint is_over
    cdef object _game, _legal
    cdef dict _known
    cdef Py_ssize_t _hand_began

    cpdef bint play(self, text) except -1
    cdef _move_on(self)
    cdef _end_hand(self)
