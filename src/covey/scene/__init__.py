"""Scenes, prefabs, saves and replays."""

from covey.scene.files import load, save

__all__ = ["load", "save"]
