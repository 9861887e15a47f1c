hoard = []


def play(state):
    while True:
        hoard.append(bytes(50_000_000))
