"""Built last, and only if all the rest was. It says from which source."""

cdef extern from *:
    const unsigned long ARENA_CHECKSUM

CHECKSUM = ARENA_CHECKSUM
