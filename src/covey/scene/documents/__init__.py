"""The readable JSON format of scenes."""
