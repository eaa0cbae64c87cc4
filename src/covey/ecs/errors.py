"""The exceptions that Covey raises for a user's mistake."""


class CoveyError(Exception):
    """The base class of Covey's errors. Each message says what happened, and what to do."""

    _system: str | None = None

    def __str__(self) -> str:
        message = super().__str__()
        if self._system is None or self._system in message.replace(",", " ").split():
            return message
        return f"In {self._system}: {message}"


class DeadEntityError(CoveyError):
    """An entity was used after it was despawned, or before it was spawned."""


class DeadParentError(DeadEntityError):
    """A ChildOf names an entity that is not alive."""


class CycleError(CoveyError, ValueError):
    """A ChildOf would make an entity its own ancestor."""


class MissingComponentError(CoveyError):
    """An entity does not have the component that was asked for."""


class MissingResourceError(CoveyError):
    """The world does not have the resource that was asked for."""


class AccessError(CoveyError):
    """Code changed the world in a way, or at a time, that is not allowed.

    An example is a system that writes a component which its query only reads.
    """


class QueryError(CoveyError):
    """A query is malformed, or does not have what was asked of it."""


class ScheduleError(CoveyError):
    """A system, or the order of systems, cannot be run as declared."""


class CompileError(CoveyError):
    """A `@compiled` system uses something that cannot be compiled."""


class CompileErrors:
    """Gathers the CompileError of each `with` block, so that one run can report them all."""

    def __init__(self) -> None:
        self.found: list[CompileError] = []

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, CompileError):
            self.add(error)
        return isinstance(error, CompileError)

    def add(self, error: CompileError) -> None:
        if str(error) not in map(str, self.found):  # A system can be in several schedules.
            self.found.append(error)

    def raise_together(self) -> None:
        """If there are any, raise one error that has the class of the first, and all messages."""
        if len(self.found) > 1:
            heading = f"{len(self.found)} systems cannot be compiled."
            raise type(self.found[0])("\n\n".join([heading, *map(str, self.found)])) from None
        if self.found:
            raise self.found[0] from None


class AssetError(CoveyError):
    """An asset cannot be loaded, or is not what it was asked for as."""


class SceneError(CoveyError):
    """A scene, a save or a recording cannot be written or read."""


def blame(error: BaseException, system: str) -> None:
    """Make an exception say which system it came from, unless it names one already."""
    if isinstance(error, CoveyError):
        error._system = error._system or system
    elif not any(note.startswith("In the system") for note in getattr(error, "__notes__", ())):
        error.add_note(f"In the system {system}.")
        # NumPy is what refuses a write to a column or an Array, and it cannot say why.
        if type(error) is ValueError and str(error).endswith("is read-only"):
            error.add_note("To write a column ask for Mut[...], and for an Array, ResMut[...].")


def raise_first(errors: list[Exception]) -> None:
    """Raise the first of these errors, if there is one, with notes that name the next few."""
    if errors:
        for other in errors[1:4]:
            if other is not errors[0]:
                errors[0].add_note(f"After it came {type(other).__name__}: {other}")
        raise errors[0]
