"""The state of the devices and of the actions, as the plain data that a save has.

Bindings, the dead zone and the clipboard's text are the player's own, so a save leaves them alone.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct, convert, to_builtins

from covey import Vec2, World
from covey.input.actions import Actions
from covey.input.button_input import ButtonEvents, ButtonInput
from covey.input.clipboard import Clipboard
from covey.input.controls import checked_pad, control_named, name_of
from covey.input.devices import Devices, DeviceState, InputHistory
from covey.input.gamepads import Gamepads
from covey.input.keyboard import Keyboard
from covey.input.mouse import Mouse
from covey.input.queue import PAD, InputQueue
from covey.plugin import resource_slot, resource_types

T = TypeVar("T", bound=Hashable)
Named: TypeAlias = tuple[str, int]
"""The name of a control and the number of its pad; or the name of an action, and 0."""


class SavedButtonEvents(Struct):
    pressed: list[Named]
    released: list[Named]
    repeated: list[Named]
    text: str
    motion: tuple[float, float]
    wheel: tuple[float, float]
    pasted: str = ""


class SavedButtonInput(Struct):
    held: list[Named]
    frame: SavedButtonEvents
    is_quiet: bool
    for_step: SavedButtonEvents
    held_in_steps: list[Named]


class SavedActions(Struct):
    bulletin: SavedButtonInput
    values: dict[str, float]
    muted: list[tuple[str, str]]
    is_rebound: bool


class SavedInput(Struct):
    bulletin: SavedButtonInput
    levels: list[tuple[Named, float]]
    raw_axes: list[tuple[Named, float]]
    cursor: tuple[float, float, bool]
    pads: list[tuple[int, str]]
    actions: dict[str, SavedActions]
    waiting: list[list[Any]]
    wants_paste: bool = False


def saved_input(world: World) -> Any:
    """How the world's devices, actions and queue stand, as plain data."""
    history, mouse = world.resource(InputHistory), world.resource(Mouse)
    with _unnoticed(world):
        saved = SavedInput(
            _saved_bulletin(history.bulletin, _name_of_control),
            [(_name_of_control(each), level) for each, level in history.moments[-1].items()],
            [(_name_of_control(each), level) for each, level in history.raw_axes.items()],
            (mouse.position.x, mouse.position.y, mouse.inside),
            list(world.resource(Gamepads).names.items()),
            {type(each).__name__: _saved_actions(each) for each in _all_actions(world)},
            [list(entry) for entry in world.resource(InputQueue)._waiting],
            world.resource(Clipboard)._wants_paste,
        )
    return to_builtins(saved)


def checked_input(plain: Any) -> SavedInput:
    return convert(plain, SavedInput)


def put_input(world: World, saved: SavedInput) -> None:
    """Make the devices and the actions stand as they did. Raises ValueError for bad data."""
    bulletin = _bulletin(saved.bulletin, lambda names: map(_control, names))
    levels = {_control(name): level for name, level in saved.levels}
    raw_axes = {_control(name): level for name, level in saved.raw_axes}
    names = {checked_pad(pad): name for pad, name in saved.pads}
    cursor = Vec2(*saved.cursor[:2]), saved.cursor[2]
    kinds: Any = InputHistory, InputQueue, Keyboard, Mouse, Gamepads, Clipboard
    devices = Devices(*map(world.resource, kinds))
    with _unnoticed(world):
        devices.clipboard._wants_paste = saved.wants_paste
        devices.put(DeviceState(bulletin, levels, raw_axes, *cursor, names))
        for actions in _all_actions(world):
            if (own := saved.actions.get(type(actions).__name__)) is not None:
                _put_actions(actions, own)


@contextmanager
def _unnoticed(world: World) -> Iterator[None]:
    """No resource counts as changed by the block. Even reading a list or a dict would do that."""
    slots = [resource_slot(world, kind) for kind in resource_types(world)]
    marks = {slot: slot.marks for slot in slots}
    yield
    for slot, own in marks.items():
        slot.marks = own


def _all_actions(world: World) -> list[Actions[Any]]:
    return [world.resource(kind) for kind in resource_types(world) if issubclass(kind, Actions)]


def _saved_actions(actions: Actions[Any]) -> SavedActions:
    return SavedActions(
        _saved_bulletin(actions._bulletin, lambda action: (action.name, 0)),
        {action.name: actions.value(action) for action in actions._rows},
        sorted((action.name, repr(binding)) for action, binding in actions._muted),
        actions._is_rebound,
    )


def _put_actions(actions: Actions[Any], saved: SavedActions) -> None:
    """An action that the game no longer has is passed over."""
    known = actions._enum.__members__
    bulletin = _bulletin(saved.bulletin, lambda names: (known[n] for n, _ in names if n in known))
    actions._bulletin, actions._is_rebound = bulletin, saved.is_rebound
    actions._muted = {
        (action, binding)
        for action, bindings in actions._bindings.items()
        for binding in bindings
        if (action.name, repr(binding)) in saved.muted
    }
    actions._show_values([saved.values.get(action.name, 0.0) for action in actions._rows])
    actions._show(bulletin.frame)


def _name_of_control(switch: tuple[Any, int]) -> Named:
    return PAD if switch[0] is None else name_of(switch[0]), switch[1]


def _control(named: Named) -> tuple[Any, int]:
    return None if named[0] == PAD else control_named(named[0]), checked_pad(named[1])


def _saved_bulletin(bulletin: ButtonInput[T], name: Callable[[T], Named]) -> SavedButtonInput:
    def saved(news: ButtonEvents[T]) -> SavedButtonEvents:
        released, repeated = sorted(map(name, news.released)), sorted(map(name, news.repeated))
        motion, wheel = (news.motion.x, news.motion.y), (news.wheel.x, news.wheel.y)
        pressed = [*map(name, news.pressed)]
        return SavedButtonEvents(pressed, released, repeated, news.text, motion, wheel, news.pasted)

    return SavedButtonInput(
        sorted(map(name, bulletin.held)),
        saved(bulletin.frame),
        bulletin.is_quiet,
        saved(bulletin._for_step),
        sorted(map(name, bulletin._held_in_steps)),
    )


def _bulletin(
    saved: SavedButtonInput, find: Callable[[list[Named]], Iterable[T]]
) -> ButtonInput[T]:
    def news(own: SavedButtonEvents) -> ButtonEvents[T]:
        edges = dict.fromkeys(find(own.pressed)), set(find(own.released)), set(find(own.repeated))
        return ButtonEvents(*edges, own.text, Vec2(*own.motion), Vec2(*own.wheel), own.pasted)

    held, held_in_steps = set(find(saved.held)), set(find(saved.held_in_steps))
    return ButtonInput(held, news(saved.frame), saved.is_quiet, news(saved.for_step), held_in_steps)
