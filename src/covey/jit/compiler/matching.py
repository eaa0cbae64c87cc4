"""The tests that patterns make."""

from collections import abc

from covey.jit.compiler import operations
from covey.jit.compiler.code import Code
from covey.jit.compiler.exceptions import Caught, classes_in
from covey.jit.compiler.kinds import BIT, Value
from covey.jit.compiler.numbers import boolean
from covey.jit.compiler.tuples import Fixed
from covey.jit.refusal import Refusal

# For these, `case int(n)` takes the value itself.
_MATCHED_WHOLE = (bool, dict, float, frozenset, int, list, set, str, tuple)


def class_of(value: Value) -> type:
    if value.kind.python_type is None:
        raise value.kind.cannot("ask for the type of")
    return value.kind.python_type


def has_length(c: Code, subject: Value, *, count: int, has_star: bool) -> Value:
    def test(each: Value) -> Value:
        cls = class_of(each)
        if not issubclass(cls, abc.Sequence) or issubclass(cls, str):
            return boolean(BIT(0))
        if isinstance(each.kind, Fixed):
            length = len(each.kind.unpack(c, each, None))
            return boolean(BIT(length >= count - 1 if has_star else length == count))
        return boolean(
            c.compare(">=" if has_star else "==", each.kind.length(c, each), count - has_star)
        )

    return c.split(test, subject)


def is_mapping(c: Code, subject: Value) -> Value:
    return c.split(lambda each: boolean(BIT(issubclass(class_of(each), abc.Mapping))), subject)


def is_instance(c: Code, subject: Value, classes: Value, /) -> Value:
    def test(each: Value, given: Value) -> Value:
        if (found := classes_in(given)) is None:
            raise Refusal("In compiled code, isinstance takes a class or a tuple of classes.")
        if isinstance(each.kind, Caught):
            return boolean(each.kind.is_instance(c, each, found))
        if each.kind.python_type is None and c.place.is_in_engine:
            return boolean(BIT(0))
        return boolean(BIT(issubclass(class_of(each), found)))

    return c.split(test, subject, classes)


def has_attribute(c: Code, subject: Value, name: Value, /) -> Value:
    if type(name.known) is not str:
        raise Refusal("In compiled code, the name of an attribute is a constant.")
    return c.split(lambda each: boolean(each.kind.has_attribute(c, each, name.known)), subject)


def positional(c: Code, subject: Value, given: Value, *, position: int) -> Value:
    cls = getattr(given.kind, "target", None)
    names = getattr(cls, "__match_args__", ())
    if position < len(names):
        return operations.attribute(c, subject, name=names[position])
    if position == 0 and isinstance(cls, type) and issubclass(cls, _MATCHED_WHOLE):
        return subject
    raise Refusal(TypeError(f"{given.kind}() accepts {len(names)} positional sub-patterns"))


TYPE_TESTS = (has_length, is_mapping, is_instance, has_attribute)
