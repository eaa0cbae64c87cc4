"""The game that `covey new` copies. It is kept as code, so that it is checked as code."""
