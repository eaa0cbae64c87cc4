"""Gives tools the loading, migration and switching of scenes. It is not public."""

from covey.reflect.substitution import refill
from covey.scene.components import SceneMember, is_derived
from covey.scene.loading.columns import column_of_parts, column_of_record
from covey.scene.loading.migration import (
    ABSENT,
    Migrator,
    Stored,
    migrate,
    needs_migration,
    stray_warning,
)
from covey.scene.loading.payload import INDEX, NOBODY, IdMap, Ids, Maker, Payload, Rows, leaves_of
from covey.scene.loading.registry import TypeRegistry, name_in_files
from covey.scene.loading.resources import value_of
from covey.scene.saves.queries import plain_query, query_for
from covey.scene.saves.redirects import redirects_of
from covey.scene.switching.builder import SceneStartup
from covey.scene.switching.scenes import is_file
from covey.scene.switching.switcher import Switcher

__all__ = [
    "ABSENT",
    "INDEX",
    "NOBODY",
    "IdMap",
    "Ids",
    "Maker",
    "Migrator",
    "Payload",
    "Rows",
    "SceneMember",
    "SceneStartup",
    "Stored",
    "Switcher",
    "TypeRegistry",
    "column_of_parts",
    "column_of_record",
    "is_derived",
    "is_file",
    "leaves_of",
    "migrate",
    "name_in_files",
    "needs_migration",
    "plain_query",
    "query_for",
    "redirects_of",
    "refill",
    "stray_warning",
    "value_of",
]
