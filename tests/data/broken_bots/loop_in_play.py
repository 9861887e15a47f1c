def play(state):
    while True:
        pass
