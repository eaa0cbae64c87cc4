"""A file can name the classes of each package of the engine that has been imported."""

import importlib
import pkgutil

import covey
from covey.scene.loading.registry import TypeRegistry, is_storable_class, name_in_files

TOOLS = ("cli", "demos", "diagnostics", "editor", "sweep")  # No world holds their classes.


def test_every_public_class_is_known_by_a_name_that_no_other_has():
    names = [each.name for each in pkgutil.iter_modules(covey.__path__) if each.ispkg]
    packages = [importlib.import_module(f"covey.{n}") for n in names if n not in TOOLS]
    public = [getattr(each, name) for each in packages for name in getattr(each, "__all__", ())]
    classes, known = list(filter(is_storable_class, public)), TypeRegistry(None)
    assert {"Sprite", "Key", "LoadState"} <= set(map(name_in_files, classes))
    assert [cls for cls in classes if known.find(name_in_files(cls)) is not cls] == []
