# C types for referee.py.

cimport cython

from arena.referee.live_bots cimport LiveBots
from arena.referee.match cimport Match


@cython.final
cdef class Referee:
    cdef readonly list games
    cdef readonly object sandbox
    cdef object _journal
    cdef list _hands_apart
    cdef LiveBots _bots

    cpdef drive(self, Match match, fixture, guest=*)

    @cython.locals(
        players=list, told=list, waited=list, asked=cython.double, now=cython.double,
        is_apart=cython.bint, ended=Py_ssize_t,
    )
    cdef _play_part(self, Match match, fixture, guest)

    cdef _seat_player(self, fixture, place, guest)
    cdef _finish(self, player, fixture, place, state, moves)
