"""Gamepads: reading them through glfw, and finding out which control is which."""
