"""A run as people and programs read it, made from its stored records alone."""
