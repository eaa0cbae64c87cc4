"""The figures that F3 shows over a game."""
