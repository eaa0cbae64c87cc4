"""First values for the fields that have no default."""

from typing import Any, get_origin

from covey import SceneError
from covey.plugin.fields import Encoder
from covey.tooling.documents import OUTSIDE
from covey.tooling.fields import EntityDescriptor, plain_value
from covey.tooling.values import EnumDescriptor, Field

_EMPTY = (str, list, tuple, dict, set)


def blank_fields(cls: Any) -> dict[str, Any]:
    """As a file has them."""
    fields = [
        f for f in cls.__schema__.fields if not (f.options.has_default or f.options.transient)
    ]
    return {each.name: _blank(each) for each in fields}


def _blank(field: Field) -> Any:
    kind = field.type
    if isinstance(kind, EntityDescriptor):
        return None if kind.optional else OUTSIDE
    if isinstance(kind, EnumDescriptor):
        return next(iter(kind.codes))
    bare = get_origin(kind.annotation) or kind.annotation
    if kind.is_handle:
        value = None
    elif kind.has_object:
        value = bare() if bare in _EMPTY else None
    else:
        value = kind.decode(*(each(0).item() for each in kind.dtypes))
    try:
        field.check(value)
    except TypeError:
        raise SceneError(f"{field.label} has no default. Give it one in the code.") from None
    return plain_value(field, value, Encoder(int, uses_hints=True))
