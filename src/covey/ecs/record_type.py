"""Reading a class statement into a schema."""

import dataclasses
import inspect
import sys
import types
from dataclasses import dataclass
from typing import Any, ClassVar, Final, cast, get_args, get_origin

from covey.ecs import mistakes
from covey.ecs._core import MISSING, Record, Schema
from covey.ecs.descriptors import field_type_for
from covey.ecs.fields import FieldOptions, f32
from covey.ecs.pickling import ClassRecipe, RecipeType, recipe_in
from covey.ecs.scopes import scope_of
from covey.reflect.annotations import evaluate
from covey.reflect.descriptor import Descriptor, descriptor_classes, set_descriptor_classes
from covey.reflect.origins import is_engine

_DESCRIBING = ("cls", "dtypes", "part_names")
# Taking one of these for a class that is defined later would quietly give an object column.
_NATIVE_NAMES = frozenset(
    ["f32", "i8", "i16", "i32", "u8", "u16", "u32", "Entity", "Timer", "Array"]
    + ["Vec2", "Vec3", "Quat", "Color", "Handle"]
)


@dataclass(frozen=True)
class RecordOptions:
    """What the class line says."""

    role: str | None = None
    storage: str | None = None
    requires: tuple[type, ...] = ()
    name: str = ""
    category: str | None = None
    frozen: bool = False
    transient: bool = False
    version: int = 1


class RecordType(RecipeType):
    """Gives each class a schema, and no `__dict__`: a misspelt field must not be assignable."""

    def __new__(
        mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any], /, **line: Any
    ) -> "RecordType":
        cls: Any = super().__new__(mcs, name, bases, {"__slots__": (), **namespace})
        if recipe_in(namespace) is not None:  # It has been unpickled, and is complete.
            return cast(RecordType, cls)
        options = _read_class_line(cls, line)
        annotated = _annotations(cls)
        declared = _declared_fields(cls, annotated)
        _recipe_for(cls, line, annotated, declared).attach_to(cls)
        for field_name, (kind, _) in declared.items():
            if kind.is_buffer and options.role != "resource":
                raise TypeError(
                    f"{name}.{field_name} is an Array, which only a Resource can hold. "
                    "Annotate it np.ndarray to keep it as an object."
                )
        aliases = [
            (alias, field_type_for(f32), FieldOptions(0.0), *part)
            for alias, part in getattr(cls, "_aliases", {}).items()
        ]
        fields = [(key, *rest) for key, rest in declared.items()]
        cls.__schema__ = Schema(cls, fields, aliases, options)
        cls.__match_args__ = tuple(declared)  # type: ignore[misc]
        for each in cls.__schema__.by_name.values():
            setattr(cls, each.name, each)
            _check_default(cls, each)
        return cast(RecordType, cls)

    @property
    def __signature__(cls: Any) -> inspect.Signature | None:
        return _signature(cls.__schema__) if cls.__init__ is Record.__init__ else None

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: Any, /, **line: Any) -> None:
        super().__init__(name, bases, namespace)

    def __setattr__(cls, name: str, value: Any) -> None:
        if name == "__dataclass_params__":
            raise TypeError(f"Remove @dataclass from {cls.__name__}. It has its fields already.")
        super().__setattr__(name, value)


def _read_class_line(cls: Any, line: dict[str, Any]) -> RecordOptions:
    inherited = getattr(getattr(cls, "__schema__", None), "options", RecordOptions())
    role = getattr(cls, "_role", None) if "_role" not in vars(cls) else None
    allowed = ["name", "category", "frozen", "transient", "version"]
    allowed += ["storage", "requires"] * (role == "component")
    for option in line:
        if option not in allowed:
            raise TypeError(
                f"The class line of {cls.__name__} has no option {option!r}."
                f"{mistakes.did_you_mean(option, allowed)} It takes {', '.join(allowed)}."
            )
    storage = line.get("storage", inherited.storage or "table") if role == "component" else None
    if role == "component" and storage not in ("table", "sparse"):
        raise ValueError(f"The storage of {cls.__name__} is 'table' or 'sparse', not {storage!r}.")
    if type(version := line.get("version", 1)) is not int or not 1 <= version < 1 << 31:
        raise ValueError(
            f"The version of {cls.__name__} is a whole number from 1, not {version!r}."
        )
    requires = line.get("requires", ())
    requires = tuple(requires) if isinstance(requires, (tuple, list)) else (requires,)
    for required in requires:
        if not is_record_type(required, "component"):
            raise mistakes.not_a_component_type(required)
        lacking = [f.name for f in required.__schema__.fields if not f.options.has_default]
        if lacking and required.__init__ is Record.__init__:
            raise TypeError(
                f"{cls.__name__} requires {required.__name__}, which cannot be added by itself. "
                f"Give {', '.join(lacking)} a default."
            )
    return RecordOptions(
        role,
        storage,
        tuple(dict.fromkeys([*_required_by_bases(cls), *requires])),
        line.get("name", cls.__name__),
        line.get("category", inherited.category),
        line.get("frozen", inherited.frozen),
        line.get("transient", inherited.transient),
        version,
    )


def _required_by_bases(cls: type) -> list[type]:
    schemas = [vars(base)["__schema__"] for base in cls.__bases__ if isinstance(base, RecordType)]
    return [required for schema in schemas for required in schema.options.requires]


def _declared_fields(
    cls: Any, annotated: dict[str, Any]
) -> dict[str, tuple[Descriptor, FieldOptions]]:
    declared: dict[str, tuple[Descriptor, FieldOptions]] = {}
    for base in reversed(cls.__mro__[1:]):
        for each in vars(base)["__schema__"].fields if "__schema__" in vars(base) else ():
            declared[each.name] = (each.type, each.options)
    for name, annotation in annotated.items():
        if get_origin(annotation) is Final:
            (annotation,) = get_args(annotation)
        is_field = annotation is not ClassVar and get_origin(annotation) is not ClassVar
        if is_field and name not in getattr(cls, "_aliases", ()):
            options = _options(vars(cls).get(name, MISSING))
            declared[name] = (field_type_for(annotation, options), options)
    for name, value in vars(cls).items():
        if name in declared and name not in annotated:  # A subclass changes only the default.
            declared[name] = (declared[name][0], _options(value))
        elif isinstance(value, FieldOptions) and name not in declared:
            raise TypeError(f"{cls.__name__}.{name} needs a type, as in `{name}: float = ...`.")
    return declared


def _options(value: Any) -> FieldOptions:
    if isinstance(value, dataclasses.Field):
        raise TypeError("Use covey.field here, and not dataclasses.field.")
    return value if isinstance(value, FieldOptions) else FieldOptions(value)


def _annotations(cls: Any) -> dict[str, Any]:
    # The module may be one that was never imported, such as a notebook's.
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") != cls.__module__:
        frame = frame.f_back
    outer = scope_of(cls.__qualname__, frame.f_globals)
    if sys.version_info >= (3, 14):
        written = inspect.get_annotations(cls, format=3)  # 3 leaves unknown names as references
    else:
        written = inspect.get_annotations(cls)

    def look_up(name: str) -> Any:
        nested = vars(cls).get(name)
        return nested if isinstance(nested, type) and name not in written else outer(name)

    annotations = {}
    for name, annotation in written.items():
        try:
            annotations[name] = evaluate(annotation, look_up)
        except NameError as error:
            if error.name in _NATIVE_NAMES:
                raise NameError(
                    f"{cls.__name__}.{name} is annotated with {error.name}, which is not "
                    "imported. Import it from covey, outside `if TYPE_CHECKING`."
                ) from None
            annotations[name] = ClassVar if "ClassVar[" in str(annotation) else Any
    return annotations


def _recipe_for(
    cls: Any, line: dict[str, Any], annotated: dict[str, Any], declared: dict[str, Any]
) -> ClassRecipe:
    """The class statement, less all that has no say in the layout. Pickle adds that later.

    The descriptors that its values may need go along.
    """
    own, used = vars(cls), {type(kind) for kind, _ in declared.values()}
    settings = ("__module__", "__slots__", "_role", "_aliases")
    body = [("__qualname__", cls.__qualname__), *((n, own[n]) for n in settings if n in own)]
    for hook in ("__init__", "__post_init__"):  # It only matters here that they exist.
        if hook in own and all(own[hook] is not vars(base).get(hook) for base in cls.__bases__):
            body.append((hook, None))
    options = [
        (name, tuple(pair for pair in vars(declared[name][1]).items() if pair[1] is not MISSING))
        for name in declared
        if name in own
    ]
    annotations = [(name, each) for name, each in annotated.items() if name in declared]
    bases = own.get("__orig_bases__", cls.__bases__)
    line = {key: tuple(value) if type(value) is list else value for key, value in line.items()}
    parts = ({"metaclass": type(cls), **line}.items(), body, annotations, options)
    descriptors = tuple(
        (kind, tuple((n, vars(kind)[n]) for n in _DESCRIBING if n in vars(kind)))
        for kind in descriptor_classes()
        if not is_engine(kind.__module__) and (kind.__module__ == cls.__module__ or kind in used)
    )
    return ClassRecipe(_restate, cls.__name__, bases, *map(tuple, parts), descriptors)


def _restate(
    name: str, bases: Any, line: Any, body: Any, annotations: Any, options: Any, descriptors: Any
) -> type:
    for kind, settings in descriptors:
        for setting in settings:  # In a cycle, pickle has yet to fill the class.
            setattr(kind, *setting)
    if descriptors:
        set_descriptor_classes(descriptor_classes())
    namespace = dict(body, __annotations__=dict(annotations))
    namespace |= {field: FieldOptions(**dict(pairs)) for field, pairs in options}
    return types.new_class(name, bases, dict(line), lambda names: names.update(namespace))


def _check_default(cls: Any, declared: Any) -> None:
    default = declared.options.default
    if default is MISSING:
        return
    if declared.type.has_object and type(default).__hash__ is None:
        raise TypeError(
            f"Every {cls.__name__} would share the one {type(default).__name__} that is the "
            f"default of {declared.name}. Write field(default_factory=...)."
        )
    declared.check(default)


def _signature(schema: Schema) -> inspect.Signature:
    def default(options: FieldOptions) -> Any:
        if options.default is not MISSING:
            return options.default
        return ... if options.has_default else inspect.Parameter.empty

    parameters = [
        inspect.Parameter(
            each.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default(each.options)
        )
        for each in schema.fields
    ]
    return inspect.Signature(parameters, __validate_parameters__=False)


def is_record_type(cls: Any, role: str | None = None) -> bool:
    """Whether this is a user's record class; of this role, if one is given."""
    if not isinstance(cls, RecordType):
        return False
    actual = vars(cls)["__schema__"].options.role
    return actual is not None and role in (None, actual)
