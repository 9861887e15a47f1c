import ctypes


def play(state):
    ctypes.string_at(0)
