"""Gives tools the hooks of scripts. It is not public."""

from covey.scripting.definition import FRAME_HOOKS, HOOKS, hook_of, signature_of
from covey.scripting.hook import Hook, HookTracer
from covey.scripting.world_scripts import WorldScripts

__all__ = ["FRAME_HOOKS", "HOOKS", "Hook", "HookTracer", "WorldScripts", "hook_of", "signature_of"]
