# C types for program_player.py.

cimport cython

from arena.sandbox.clock cimport Clock
from arena.sandbox.process cimport ConfinedProcess


@cython.final
cdef class ProgramPlayer:
    cdef readonly ConfinedProcess process
    cdef readonly object declared_games, declared_params, load_time, profile
    cdef Clock _clock
    cdef object _limits, _grace, _last_words, _match, _turn_lines, _traits
    cdef bytes _unread
    cdef Py_ssize_t _moves_heard

    @cython.locals(clock=Clock, lines=str, answer=str)
    cpdef choose(self, state, list moves)

    @cython.locals(data=bytes, line=bytes)
    cdef str _ask(self, bytes question)
