# C types for live_bots.py.

cimport cython


@cython.final
cdef class LiveBots:
    cdef object _sandbox, _root, _private, _on_output, _builder, _guard, _company
    cdef dict _runnables, _layouts, _libraries, _live
    cdef set _deals
    cdef Py_ssize_t _most_deals
    cdef readonly object efforts

    cpdef clear_for(self, game, bots, deal)
    cpdef take(self, bot)
    cpdef release(self, bot)
