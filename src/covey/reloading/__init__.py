"""Swapping a running game's code for what its files say now. It has no public names."""
