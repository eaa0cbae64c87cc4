"""Griffe extensions that decide what the reference shows of a class's members."""

from typing import Any

import griffe

# Only Covey makes these, and hands them to a game. Their constructors take its internals.
NOT_CONSTRUCTED = {
    "covey": "Commands CoroutineHandle Coroutines Related Snapshot Subscription",
    "covey.assets": "AssetServer Assets LoadContext",
    "covey.audio": "Bus",
    "covey.physics": "Physics",
    "covey.plugin.rules": "Code",
    "covey.remote": "Remote",
    "covey.scene": "SceneBuilder",
}


class InheritedDocstrings(griffe.Extension):
    """Gives a method that has no docstring that of the method it overrides, as `help` does."""

    def on_class(self, *, cls: griffe.Class, **_: Any) -> None:
        for name, member in cls.members.items():
            if not member.is_alias and member.docstring is None and name != "__init__":
                overridden = (base.members[name] for base in cls.mro() if name in base.members)
                docstrings = (each.docstring for each in overridden if not each.is_alias)
                member.docstring = next(filter(None, docstrings), None)


class InternalConstructors(griffe.Extension):
    """Leaves out the constructors of the classes in NOT_CONSTRUCTED."""

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        for module, names in NOT_CONSTRUCTED.items():
            for name in names.split():
                pkg.modules_collection[f"{module}.{name}"].final_target.del_member("__init__")
