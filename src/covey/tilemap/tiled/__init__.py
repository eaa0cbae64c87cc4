"""Reading the files of the Tiled map editor."""
