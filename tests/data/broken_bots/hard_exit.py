import os


def play(state):
    os._exit(7)
