"""The scene that a game is in, and going to another."""
