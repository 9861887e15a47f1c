"""The games that come with Arena. Each is one file, which works unchanged as a copy.

Raise a game's RULES_VERSION when its play changes, so that no stored run goes on under new rules.
"""
