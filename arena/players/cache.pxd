# C types for cache.py.

cimport cython


@cython.final
cdef class ProcessCache:
    cdef object _sandbox, _root, _on_output, _builder, _guard
    cdef dict _runnables, _live, _last_held
    cdef readonly dict costs, profiles

    cpdef take(self, bot)
    cpdef release(self, bot)
