# C types for python_player.py.

cimport cython

from arena.sandbox.clock cimport Clock
from arena.sandbox.process cimport ConfinedProcess


@cython.final
cdef class PythonPlayer:
    cdef readonly ConfinedProcess process
    cdef readonly object declared_games, declared_params, load_time, profile, libraries
    cdef Clock _clock
    cdef object _limits, _layout, _move_time, _place, _views
    cdef bint _hears_end, _has_failed
    cdef str _heading
    cdef Py_ssize_t _moves_heard

    @cython.locals(stamp=bytes, answer=bytes)
    cpdef choose(self, state, list moves)

    @cython.locals(news=str, place=Py_ssize_t, answer=bytes)
    cdef bytes _ask(self, bytes stamp, list moves, bytes ending)
