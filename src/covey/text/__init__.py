"""Shaped Unicode text, in the world or on the screen."""

from covey.text.component import Text, measure_text
from covey.text.font import Font
from covey.text.layout import Align
from covey.text.plugin import TextPlugin

__all__ = ["Align", "Font", "Text", "TextPlugin", "measure_text"]
