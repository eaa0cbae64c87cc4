"""Writable NumPy views of a table, which refuse writes once the table has moved its rows."""

from typing import Any, NoReturn

import numpy as np

from covey.ecs._core import Lease
from covey.ecs.errors import AccessError
from covey.ecs.memos import clone_whole
from covey.ecs.races import Refusal
from covey.reflect.arrays import ArrayDescriptor


class ColumnView(np.ndarray[Any, Any]):
    """A writable column. NumPy tells only a subclass of the slices that are made from an array."""

    __slots__ = ("label", "lease", "refusal")
    label: str
    lease: Lease | None
    refusal: Refusal  # of a ContendedColumnView, whose copies change to this class
    __array_priority__ = -1.0  # What is computed from a column is a plain array.

    def __array_finalize__(self, source: Any) -> None:
        # A view of a view has the first one as its base, and a copy does not.
        base = self.base
        if isinstance(base, ColumnView) and base.lease is not None:
            self.label, self.lease = base.label, base.lease
            base.lease.add(self)
        else:
            self.lease = None
            if type(self) is not ColumnView:
                self.__class__ = ColumnView  # A copy of a stale view may be written.

    def __array_wrap__(self, array: Any, context: Any = None, is_scalar: bool = False, /) -> Any:
        return array[()] if is_scalar else array

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.array(self).__reduce_ex__(protocol)

    def __deepcopy__(self, memo: Any) -> Any:
        is_table_cloned = self.lease is not None and id(self.lease) in memo
        return clone_whole(self, memo) if is_table_cloned else np.array(self)

    def __copy__(self) -> Any:
        return np.array(self)

    def copy(self, order: Any = "C") -> Any:
        return np.array(self, order=order)


class StaleColumnView(ColumnView):
    """What a ColumnView becomes when its lease ends. It is read-only, and says why."""

    __slots__ = ()

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise self._error()

    def _error(self) -> Exception:
        return AccessError(
            f"This view of {self.label} is out of date, so a write to it would be lost or reach "
            "the wrong entity. Since it was taken, its table has grown, has lost a row, or has "
            "been restored. Call columns() again."
        )

    __setitem__ = fill = partition = put = sort = _refuse

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        for target in inputs[:1] if method == "at" else options.get("out", ()):
            if isinstance(target, StaleColumnView):
                target._refuse()
        options = {name: _readable(value) for name, value in options.items()}
        return getattr(ufunc, method)(*map(_readable, inputs), **options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        try:
            return super().__array_function__(function, types, arguments, options)
        except ValueError as error:
            if not str(error).endswith("is read-only"):
                raise
        self._refuse()


class ContendedColumnView(StaleColumnView):
    """A read-only view, for a system whose write to the column would race with another system."""

    __slots__ = ()

    @classmethod
    def of(cls, view: np.ndarray[Any, Any], refusal: Refusal) -> ColumnView:
        contended = view.view(ColumnView)
        contended.refusal, contended.__class__ = refusal, cls
        return contended

    def __array_finalize__(self, source: Any) -> None:
        super().__array_finalize__(source)
        if isinstance(self.base, ContendedColumnView):
            self.refusal, self.__class__ = self.base.refusal, ContendedColumnView

    def _error(self) -> Exception:
        return self.refusal()


def _readable(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, StaleColumnView) else value


class ColumnViewDescriptor(ArrayDescriptor):
    """Treats the result of `view[mask]`, when it is kept in a field, as an ordinary array."""

    classes = ()

    def __init__(self, cls: type) -> None:
        self.cls = np.ndarray

    @classmethod
    def describes(cls, kind: type) -> bool:
        return issubclass(kind, ColumnView)

    def put_back(self, value: Any, twin: Any) -> None:
        if value.lease is None:  # A view of a table goes back with the table.
            super().put_back(value, twin)
