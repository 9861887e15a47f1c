def choose(moves):
    return moves[len(moves) // 2]
