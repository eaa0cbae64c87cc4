"""Scenes as assets, and their instances."""
