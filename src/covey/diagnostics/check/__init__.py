"""What `covey check` does: it runs a game briefly, and says what looks wrong. See run.py."""
