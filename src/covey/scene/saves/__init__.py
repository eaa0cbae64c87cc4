"""The binary .covey format, which holds a whole running game."""
