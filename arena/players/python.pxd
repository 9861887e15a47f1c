# C types for python.py.

cimport cython

from arena.sandbox.clock cimport Clock
from arena.sandbox.process cimport ConfinedProcess


@cython.final
cdef class PythonPlayer:
    cdef readonly ConfinedProcess process
    cdef readonly object declared_games, declared_params
    cdef Clock _clock
    cdef object _limits, _folders
    cdef str _heading
    cdef Py_ssize_t _moves_heard

    @cython.locals(stamp=bytes, news=str, answer=bytes)
    cpdef choose(self, state, list moves)
