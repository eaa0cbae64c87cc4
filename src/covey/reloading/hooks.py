"""Putting the frame wrappers and callbacks that the code adds now in the place of the former."""

from collections.abc import Iterator
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from covey import App
from covey.reloading.declaration import Hooks, hooks_of_app
from covey.reloading.edit import CodeEdit
from covey.tooling.schedules import paired, with_sub_apps
from covey.tooling.systems import name_of_system


def take_hooks(app: App, old: Hooks, new: Hooks, edit: CodeEdit) -> list[object]:
    """Give the app the game's new hooks, and return the objects that they work with.

    `new` then has the hooks as the app has them. Those that were added while the game ran stay.
    """
    for method, running in hooks_of_app(app).items():
        before, after = old[method], new[method]
        twins = dict(paired(_numbered(after), _numbered(before)))
        final, strays = [], [each for at, each in enumerate(before) if at not in twins.values()]
        for at, hook in enumerate(after):
            was = before[twins[at]] if at in twins else None
            if _is_of_game(hook, edit):
                after[at] = _rebound(hook, edit)
            elif was is None:
                strays.append(hook)
                continue
            else:  # Another package's hook stays, since its twin works on the scratch app.
                after[at] = was
            if was is None or was in running:  # Otherwise the game has taken it away.
                final.append(after[at])
        strays = [each for each in strays if not _is_of_game(each, edit)]
        edit.notes += [
            f"The {method} hook {_name_of(each)} is added or removed only when you restart."
            for each in strays
        ]
        final += [each for each in running if each not in before or each in strays]
        if method == "wrap_frame":
            app._wrappers._chain(final)
        else:
            running[:] = final
    return [part for hooks in new.values() for hook in hooks for part in _parts_of(hook)]


def drop_close_hooks(scratch: App, edit: CodeEdit) -> None:
    """The game is not closing, so closing the scratch app must not call its hooks."""
    for app in with_sub_apps(scratch):
        app._on_close[:] = [each for each in app._on_close if not _is_of_game(each, edit)]


def _parts_of(hook: Any) -> Iterator[Any]:
    """The hook, and all that is bound into it."""
    yield hook
    inner = hook if type(hook) is tuple else ()
    if isinstance(hook, partial):
        inner = (hook.func, *hook.args, *hook.keywords.values())
    elif isinstance(hook, MethodType):
        inner = (hook.__func__, hook.__self__)
    for each in inner:
        yield from _parts_of(each)


def _rebound(hook: Any, edit: CodeEdit) -> Any:
    """The hook, bound to the running app's objects in place of the scratch app's."""
    if type(hook) is tuple:
        return tuple(_rebound(each, edit) for each in hook)
    if isinstance(hook, partial):
        keywords = {name: _rebound(each, edit) for name, each in hook.keywords.items()}
        return partial(*_rebound((hook.func, *hook.args), edit), **keywords)
    if isinstance(hook, MethodType):
        return MethodType(hook.__func__, edit.live(hook.__self__))
    return edit.live(hook)


def _is_of_game(hook: Any, edit: CodeEdit) -> bool:
    code: list[Any] = [
        each if isinstance(each, FunctionType | type) else type(each) for each in _parts_of(hook)
    ]
    return any(map(edit.is_of_game, code))


def _name_of(hook: Any) -> str:
    return name_of_system([each for each in _parts_of(hook) if callable(each)][-1])


def _numbered(hooks: list[Any]) -> list[tuple[str, int]]:
    return [(_name_of(hook), at) for at, hook in enumerate(hooks)]
