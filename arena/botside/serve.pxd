# C types for serve.py.

cimport cython


@cython.final
cdef class Host:
    cdef object _questions, _answers, _entry, _profiler

    @cython.locals(known=dict, spelled=dict, question=bytes, fields=list, answer=bytes, is_end=cython.bint, in_one_file=cython.bint, is_blind=cython.bint)
    cdef _play(self, bot)
