"""Tools that explain a running game. See docs/tools/debugging.md."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from covey.diagnostics.overlay.plugin import OverlayPlugin
    from covey.diagnostics.run_log import Run, RunLog
    from covey.diagnostics.timeline import Timeline
    from covey.diagnostics.write import Write
    from covey.diagnostics.write_log import WriteLog
else:
    _MODULES = {
        "OverlayPlugin": "overlay.plugin",
        "Run": "run_log",
        "RunLog": "run_log",
        "Timeline": "timeline",
        "Write": "write",
        "WriteLog": "write_log",
    }

    def __getattr__(name: str) -> object:
        """Every game has the OverlayPlugin, and must not pay for importing the rest."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


__all__ = ["OverlayPlugin", "Run", "RunLog", "Timeline", "Write", "WriteLog"]
