"""Cloning a world, and the app around it, for `copy.deepcopy`."""
