"""The server's routes, by who uses them."""
