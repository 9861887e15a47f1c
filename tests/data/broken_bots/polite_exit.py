import sys


def play(state):
    sys.exit(0)
