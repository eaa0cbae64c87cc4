"""What a kind of file must offer in order to be viewed."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from covey import App, World
from covey.cli.viewer.file import ViewedFile

# In logical pixels: the strips along the top and the bottom, and the room beside them.
BAR = 36
MARGIN = 12


class Viewpoint(ABC):
    """The camera on a subject, and what the mouse does to it."""

    keys: ClassVar[tuple[str, ...]]
    """Help on that."""
    caption = ""

    @abstractmethod
    def start(self, world: World) -> None: ...

    @abstractmethod
    def update(self, world: World, should_fit: bool) -> None:
        """It keeps the subject fitted to the window until the user moves it."""


class Subject(ABC):
    """One kind of file. For another kind, subclass it and add the class to `command.KINDS`.

    `__init__` adds the plugins that the kind needs, starts to load, and spawns what shows it.
    """

    plural: ClassVar[str]
    """What such files are called."""
    extensions: ClassVar[tuple[str, ...]]
    """In lower case, with their dots."""
    keys: ClassVar[tuple[str, ...]] = ()
    """Help on the keys that `update` reads."""

    @classmethod
    def takes(cls, path: Path) -> bool:
        """The first kind that does shows the file."""
        return path.name.lower().endswith(cls.extensions)

    def __init__(self, app: App, file: ViewedFile) -> None:
        self.world = app.world
        self.file = file

    def update(self) -> None:  # noqa: B027
        """Follow the keys and the file. It runs once it has loaded, and then in every frame."""

    @abstractmethod
    def viewpoint(self) -> Viewpoint:
        """It is asked for once."""

    @abstractmethod
    def summary(self) -> str:
        """What the file holds, in one line. It is empty if nothing has loaded."""

    def caption(self) -> str:
        """What is on show just now."""
        return self.summary()

    @abstractmethod
    def fault(self) -> str:
        """What is wrong with the file or with one that it names, or an empty string."""

    def problem(self) -> str:
        """The fault, as the user is told."""
        return (fault := self.fault()) and f"Cannot show {self.file.path}: {fault}"
