"""Gives tools the reading and writing of scene files. It is not public."""

from covey.scene.documents.document import ENTITY_KEYS, FORMAT, DiskFolder, Document, read_document
from covey.scene.documents.expansion import _name_entries
from covey.scene.documents.field_reader import may_refer
from covey.scene.documents.file_ids import OUTSIDE, key_of
from covey.scene.documents.json_text import BadText, check_depth, parse
from covey.scene.documents.layout import scene_text
from covey.scene.documents.plain_world import Components, is_in_scenes, plain_records, plain_world
from covey.scene.documents.reader import SceneOverride, blueprint_of, load_scene
from covey.scene.documents.template import Template
from covey.scene.documents.writer import _schema_of

__all__ = [
    "ENTITY_KEYS",
    "FORMAT",
    "OUTSIDE",
    "BadText",
    "Components",
    "DiskFolder",
    "Document",
    "SceneOverride",
    "Template",
    "_name_entries",
    "_schema_of",
    "blueprint_of",
    "check_depth",
    "is_in_scenes",
    "key_of",
    "load_scene",
    "may_refer",
    "parse",
    "plain_records",
    "plain_world",
    "read_document",
    "scene_text",
]
