"""Scripts: components with behaviour of their own."""

from covey.scripting import descriptors  # noqa: F401
from covey.scripting.plugin import (
    ScriptPlugin,
    fixed_update_scripts,
    late_update_scripts,
    update_scripts,
)
from covey.scripting.script import Script

__all__ = [
    "Script",
    "ScriptPlugin",
    "fixed_update_scripts",
    "late_update_scripts",
    "update_scripts",
]
