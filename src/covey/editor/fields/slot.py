"""What the widget of a field is given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from covey.tooling.values import Field

if TYPE_CHECKING:
    from covey.editor.editor import Editor


@dataclass
class ShownField:
    """A field that is shown."""

    editor: Editor
    field: Field
    value: Any
    name: str
    propose: Callable[[Callable[[], Any]], None]
    """Takes what makes the new value. If that raises, the user is told and nothing changes."""

    def set(self, value: Any) -> None:
        self.propose(lambda: value)


class FieldEditor(ABC):
    @abstractmethod
    def fits(self, field: Field) -> bool: ...

    @abstractmethod
    def draw(self, slot: ShownField) -> None: ...
