"""Undo and redo."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass


@dataclass
class UndoStep:
    label: str
    undo: Callable[[], object]
    redo: Callable[[], object]
    subject: Hashable = None
    """Steps with the same one, within one drag, are one step."""


class UndoHistory:
    """A step that raises has changed nothing, and stays where it was."""

    def __init__(self) -> None:
        self.done: list[UndoStep] = []
        self.undone: list[UndoStep] = []
        self._subject: Hashable = None

    def do(self, step: UndoStep) -> None:
        step.redo()
        if step.subject is not None and step.subject == self._subject:
            self.done[-1].redo = step.redo
        else:
            self.done.append(step)
        self._subject = step.subject
        self.undone.clear()

    def end_gesture(self) -> None:
        self._subject = None

    def undo(self) -> None:
        self.end_gesture()
        if self.done:
            self.done[-1].undo()
            self.undone.append(self.done.pop())

    def redo(self) -> None:
        self.end_gesture()
        if self.undone:
            self.undone[-1].redo()
            self.done.append(self.undone.pop())
