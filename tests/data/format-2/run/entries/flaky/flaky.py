def play(state):
    if state.deal.startswith("2 ") and state.hand_number == 2:
        raise ValueError("an unlucky deal")
    return state.legal_moves[-1]
