"""Buttons for menus."""

from covey.ui.button import Button, Clicked
from covey.ui.plugin import ButtonPlugin

__all__ = ["Button", "ButtonPlugin", "Clicked"]
