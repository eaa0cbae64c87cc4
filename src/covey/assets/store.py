"""`Assets[T]`: the values that handles name."""

import functools
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from covey.assets.entry import LoadState
from covey.assets.loaders import class_of
from covey.assets.paths import named
from covey.ecs import mistakes
from covey.ecs.external import external
from covey.ecs.handle import Handle
from covey.ecs.heap.shapes import NOTHING, DictShape, NumberShape
from covey.ecs.pickling import Derivation, RecipeType
from covey.jit.extension import CompilerExtension, View

if TYPE_CHECKING:
    from covey.assets.server import AssetServer

T = TypeVar("T")


def type_error(assets: "Assets[Any]", handle: Handle[Any]) -> Any:
    """Raises for an asset of another type."""
    return assets.get(handle)


LOADED = View(
    None,
    lambda assets: assets._ids_and_values(),
    lambda *parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    is_mutable=True,
)
OF_OTHER_TYPES = View(
    ["get"],
    lambda assets: assets._ids_of_other_types(),
    lambda *ids: dict.fromkeys(ids),
    DictShape(NumberShape(int), NOTHING),
)
_by_rule = CompilerExtension("covey.assets.rules", {}, type_error)


@external
class Assets(Generic[T]):
    """The assets of one type. Annotate a parameter `Res[Assets[Image]]`."""

    _kind: ClassVar[type] = object
    _advice_when_missing: ClassVar[str] = "Assets needs its type, as in Assets[Image]"
    __covey_views__ = (LOADED, OF_OTHER_TYPES)

    def __class_getitem__(cls, kind: Any) -> Any:
        if isinstance(kind, (TypeVar, str)) or kind is Any or hasattr(kind, "__forward_arg__"):
            return super().__class_getitem__(kind)  # type: ignore[misc]
        return assets_class(class_of(kind, "Assets[...]"))

    def __init__(self, server: "AssetServer") -> None:
        self._server = server
        self._entries = server._catalogue.entries

    @property
    def revision(self) -> int:
        """The `revision` of the AssetServer, which rises whenever any asset changes."""
        return self._server.revision

    @_by_rule
    def get(self, handle: Handle[T]) -> T | None:
        """None until it has loaded. Raises AssetError if the asset has another type."""
        entry = self._entries.get(handle._id) if type(handle) is Handle else None
        if entry is None:
            entry = self._server._entry_of(handle, "Assets.get", self._kind)
        if entry.kind is not self._kind:
            entry.check_kind(self._kind)
        return entry.value  # type: ignore[return-value]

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
        entry = self._entries.get(handle._id) if isinstance(handle, Handle) else None
        return entry is not None and self._has(entry.state, entry.kind)

    @_by_rule
    def __len__(self) -> int:
        return len(self._ids_and_values()) // 2

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)}>"

    def _ids_and_values(self) -> list[Any]:
        loaded = (each for each in list(self._entries.values()) if self._has(each.state, each.kind))
        return [part for entry in loaded for part in (entry.id, entry.value)]

    def _ids_of_other_types(self) -> list[int]:
        settled = (each for each in list(self._entries.values()) if not each.rivals)
        return [each.id for each in settled if each.kind and not issubclass(each.kind, self._kind)]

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
