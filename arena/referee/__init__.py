"""One match: asks the bots, applies the rules, and says what happened."""
