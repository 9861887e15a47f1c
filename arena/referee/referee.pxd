# C types for referee.py.

cimport cython

from arena.referee.live_bots cimport LiveBots
from arena.referee.match cimport Match


@cython.final
cdef class Referee:
    cdef readonly list games
    cdef readonly object sandbox
    cdef object _journal
    cdef LiveBots _bots

    @cython.locals(players=list, waited=list, asked=cython.double, now=cython.double)
    cpdef drive(self, Match match, fixture, guest=*)

    cdef _seat_player(self, fixture, seat, guest)
    cdef _finish(self, player, fixture, seat, Match match)
