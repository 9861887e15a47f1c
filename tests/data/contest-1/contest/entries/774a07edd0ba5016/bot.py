def play(state):
    raise ValueError('private words')
