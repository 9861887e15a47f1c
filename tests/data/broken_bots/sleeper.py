import time


def play(state):
    time.sleep(3600)
