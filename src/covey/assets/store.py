"""`Assets[T]`: the values that handles name."""

import functools
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from covey import external
from covey.assets.context import class_of
from covey.assets.entry import LoadState
from covey.assets.paths import named
from covey.ecs import mistakes
from covey.ecs.handle import Handle
from covey.ecs.heap.shapes import DictShape, NumberShape
from covey.ecs.pickling import Derivation, RecipeType
from covey.jit.extension import CompilerExtension, KernelView

if TYPE_CHECKING:
    from covey.assets.server import AssetServer

T = TypeVar("T")


def type_error(assets: "Assets[Any]", handle: Handle[Any]) -> Any:
    """Raises for an asset of another type."""
    return assets.get(handle)


def _hash_table(assets: "Assets[Any] | None" = None, *_: object) -> tuple[int, list[Any]]:
    """Return how many assets have loaded, and a table of ids and values for `look_up`."""
    loaded = {} if assets is None else assets._loaded()
    table: list[Any] = [(0, None)] * (4 << len(loaded).bit_length())
    for number, value in loaded.items():
        table[_slot_of(table, number)] = number, value
    return len(loaded), table


def _slot_of(table: list[Any], number: int) -> int:
    """An id is a hash or a count already, so this is twice as quick as a dict in a kernel."""
    slot = number & (len(table) - 1)
    while table[slot][0] != number and table[slot][0] != 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


def look_up(view: tuple[int, list[Any]], number: int) -> Any:
    """Return the asset that has this id in the view LOADED, or None."""
    return view[1][_slot_of(view[1], number)][1]


LOADED = KernelView(
    None, lambda assets: [assets, assets._summary()[0]], _hash_table, is_mutable=True
)
OTHERS = KernelView(
    ["get", "find"],
    lambda assets: [assets._summary()[1]],
    lambda others=(): dict(others),
    DictShape(NumberShape(int), NumberShape(bool)),
)
_by_rule = CompilerExtension("covey.assets.rules", {}, type_error, uses=[look_up])


@external
class Assets(Generic[T]):
    """The assets of one type. Annotate a parameter `Res[Assets[Image]]`."""

    _kind: ClassVar[type] = object
    _advice_when_missing: ClassVar[str] = "Assets needs its type, as in Assets[Image]"
    __covey_views__ = (LOADED, OTHERS)

    def __class_getitem__(cls, kind: Any) -> Any:
        if isinstance(kind, (TypeVar, str)) or kind is Any or hasattr(kind, "__forward_arg__"):
            return super().__class_getitem__(kind)  # type: ignore[misc]
        return assets_class(class_of(kind, "Assets[...]"))

    def __init__(self, server: "AssetServer") -> None:
        self._server = server
        self._entries = server._catalogue.entries
        self._summarised: tuple[int, int] | None = None
        self._addresses: dict[int, int] = {}
        self._others: dict[int, bool] = {}

    @property
    def revision(self) -> int:
        """The `revision` of the AssetServer, which rises whenever any asset changes."""
        return self._server.revision

    @_by_rule
    def get(self, handle: Handle[T]) -> T | None:
        """Return an asset, or None until it has loaded. One of another type raises AssetError."""
        entry = self._entries.get(handle.id) if type(handle) is Handle else None
        if entry is None:
            entry = self._server._entry_of(handle, "Assets.get", self._kind)
        if entry.kind is not self._kind:
            entry.check_kind(self._kind)
        return entry.value  # type: ignore[return-value]

    @_by_rule
    def find(self, handle: Handle[Any] | None) -> T | None:
        """Return the asset as `get` does, but None for no handle or an asset of another type."""
        if handle is None:
            return None
        entry = self._server._entry_of(handle, "Assets.find")
        return entry.value if self._has(entry.state, entry.kind) else None  # type: ignore[return-value]

    def add(self, value: T, *, name: str | None = None) -> Handle[T]:
        """Make an asset of a value, at once. It lasts while something holds its handle.

        With a `name` it has the path `code://name`, lasts for good, and its handle can be saved.
        Adding a name again replaces its value.
        """
        self._check(value, "add")
        if name is None:
            return self._server._add(value, self._kind)
        handle = Handle._of_path(str(named(name)))
        self._server._replace(handle, value, self._kind)
        return handle

    def replace(self, handle: Handle[T], value: T) -> None:
        """Give an asset another value, at once. A read of its file that is under way is dropped."""
        self._check(value, "replace")
        self._server._replace(handle, value, self._kind)

    @_by_rule
    def __contains__(self, handle: object) -> bool:
        """Whether it has loaded, and has this type."""
        entry = self._entries.get(handle.id) if isinstance(handle, Handle) else None
        return entry is not None and self._has(entry.state, entry.kind)

    @_by_rule
    def __len__(self) -> int:
        return len(self._summary()[0])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)}>"

    def _loaded(self) -> dict[int, Any]:
        entries = list(self._entries.values())
        return {each.id: each.value for each in entries if self._has(each.state, each.kind)}

    def _summary(self) -> tuple[dict[int, int], dict[int, bool]]:
        """Return two dicts by asset id, each of which is the same object until its contents change.

        One has the address of each loaded value, so that it keeps none alive. The other says of
        every other asset that has been asked for whether it is known to have another type.
        """
        # Asking for a file adds an entry, and every other change raises the revision.
        if (now := (self._server._revision, len(self._entries))) != self._summarised:
            addresses = {number: id(value) for number, value in self._loaded().items()}
            others = {
                each.id: bool(each.kind and not (each.rivals or issubclass(each.kind, self._kind)))
                for each in list(self._entries.values())
                if each.id not in addresses
            }
            self._addresses = self._addresses if addresses == self._addresses else addresses
            self._others = self._others if others == self._others else others
            self._summarised = now
        return self._addresses, self._others

    def _has(self, state: LoadState, kind: type | None) -> bool:
        return state is LoadState.LOADED and kind is not None and issubclass(kind, self._kind)

    def _check(self, value: object, method: str) -> None:
        if value is None or not isinstance(value, self._kind):
            label = f"{type(self).__name__}.{method}"
            raise mistakes.wrong_type(label, f"a value of the type {self._kind.__name__}", value)


@functools.cache
def assets_class(kind: type) -> Any:
    """The resource class that `Assets[kind]` is."""
    advice = f"Call the AssetServer's add_loader, or its add_type({kind.__name__})"
    namespace = {"__module__": __name__, "_kind": kind, "_advice_when_missing": advice}
    cls = RecipeType(f"Assets[{kind.__name__}]", (Assets,), namespace)
    Derivation(assets_class, kind).attach_to(cls)
    return cls
