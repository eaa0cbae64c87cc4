"""Scenes, prefabs, saves and replays."""

from covey.scene.components import SceneRoot
from covey.scene.documents.schema import json_schema
from covey.scene.files import load, read_header, save
from covey.scene.plugin import ScenePlugin
from covey.scene.prefabs.asset import Scene
from covey.scene.prefabs.instances import spawn_prefab, spawn_scenes
from covey.scene.saves.summary import SaveHeader
from covey.scene.switching.builder import SceneBuilder
from covey.scene.switching.scenes import Persistent, Scenes

__all__ = [
    "Persistent",
    "SaveHeader",
    "Scene",
    "SceneBuilder",
    "ScenePlugin",
    "SceneRoot",
    "Scenes",
    "json_schema",
    "load",
    "read_header",
    "save",
    "spawn_prefab",
    "spawn_scenes",
]
