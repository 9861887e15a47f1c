def last(moves):
    return moves[-1]
