"""Scenes, prefabs, saves and replays."""

from covey.scene.asset import Scene
from covey.scene.builder import SceneBuilder
from covey.scene.components import SceneRoot
from covey.scene.files import load, save
from covey.scene.instances import spawn_prefab
from covey.scene.plugin import ScenePlugin
from covey.scene.scenes import Persistent, Scenes
from covey.scene.schema import json_schema

__all__ = [
    "Persistent",
    "Scene",
    "SceneBuilder",
    "ScenePlugin",
    "SceneRoot",
    "Scenes",
    "json_schema",
    "load",
    "save",
    "spawn_prefab",
]
