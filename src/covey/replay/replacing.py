"""Taking over one of the engine's hooks for a while."""

from contextlib import ExitStack


def replace_until(end: ExitStack, owner: object, name: str, value: object) -> None:
    end.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)
