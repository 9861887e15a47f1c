# C types for clock.py.

cimport cython


@cython.final
cdef class Clock:
    cdef readonly object read
    cdef readonly long long step, move_began, allowed, grace
    cdef long long _began, _moves, _slowest

    cpdef begin(self, seconds, grace=*)

    @cython.locals(now=cython.longlong, spent=cython.longlong, left=cython.longlong)
    cpdef bint end_move(self) except -1

    cpdef timing(self)
