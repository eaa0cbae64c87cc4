"""Draws the pictures in assets/, and writes the Tiled map. The game itself never imports this.

python -m covey.demos.platformer.workshop
"""
