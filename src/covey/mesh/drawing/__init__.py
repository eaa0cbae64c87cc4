"""The render world's side of 3D."""
