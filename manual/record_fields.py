"""A Griffe extension that shows components, resources and events as they are constructed."""

import ast
from typing import Any

import griffe


class RecordFields(griffe.Extension):
    def on_attribute_instance(self, *, attr: griffe.Attribute, **_: Any) -> None:
        """Show a `field(...)` as its default, with its tooltip if it has no docstring."""
        call = attr.value
        if not isinstance(call, griffe.ExprCall) or not _is_covey(call.function, "field"):
            return
        options = {each.name: each.value for each in call.arguments}
        factory = options.get("default_factory")
        attr.value = options.get("default", factory and f"{factory}()".removeprefix("lambda: "))
        if attr.docstring is None and isinstance(tooltip := options.get("tooltip"), str):
            attr.docstring = griffe.Docstring(ast.literal_eval(tooltip), parent=attr)

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        self._add_constructors(pkg)

    def _add_constructors(self, parent: griffe.Object) -> None:
        for member in parent.members.values():
            if member.is_alias:
                continue
            if member.is_module:
                self._add_constructors(member)
            elif member.is_class and "__init__" not in member.members:
                bases = member.mro()
                if any(_is_dataclass_transform(base) for base in bases):
                    member.set_member("__init__", _constructor([*reversed(bases), member]))


def _is_covey(expression: griffe.Expr, name: str) -> bool:
    path = expression.canonical_path
    return path.startswith("covey.") and path.endswith(f".{name}")


def _is_dataclass_transform(cls: griffe.Class) -> bool:
    return any(each.callable_path == "typing.dataclass_transform" for each in cls.decorators)


def _constructor(classes: list[griffe.Class]) -> griffe.Function:
    kind = griffe.ParameterKind.positional_or_keyword
    fields = {
        name: griffe.Parameter(name, annotation=each.annotation, kind=kind, default=each.value)
        for cls in classes
        for name, each in cls.members.items()
        if each.is_attribute and each.annotation and name[0] != "_"
        if "instance-attribute" in each.labels
    }
    parameters = griffe.Parameters(griffe.Parameter("self", kind=kind), *fields.values())
    return griffe.Function("__init__", parameters=parameters)
