def play(state):
    assert not state.deal.startswith("1"), "unlucky"
    return state.legal_moves[0]
