"""The `covey` command."""

from covey.cli.commands import main

__all__ = ["main"]
