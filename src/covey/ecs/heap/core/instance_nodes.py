"""The dataclass instances that fields give out. Each is of a subclass that passes for the class."""

import dataclasses

import cython
from cython import cast
from cython.cimports.cpython.object import PyObject_GenericSetAttr

if not cython.compiled:
    from .mirror_plans import MirrorPlan
    from .mirrors import MirrorLink, for_writing
    from .plans import new_instance_of

LINK = cython.declare(str, "_covey_link")


class FieldInstance:
    """A base of each such subclass, which has the dataclass as its `__class__`."""

    __slots__ = ()

    def __new__(cls, *arguments: object, **more: object) -> object:
        """`type(node)(...)` makes an ordinary instance."""
        return cls.__bases__[1](*arguments, **more)

    def __setattr__(self, name: str, value: object) -> None:
        link: MirrorLink = getattr(self, LINK)
        part = link.plan.part_for(name) if link.is_live() else None
        if part is not None:
            for_writing(link)
            if value is not getattr(self, name):
                value = cast(MirrorPlan, part).accept(
                    value, link.mirror, f"The {name} of an item in"
                )
        elif link.is_live() and not isinstance(getattr(type(self), name, None), property):
            raise AttributeError(
                f"A {type(self).__name__} in {link.mirror.label} holds only its fields, and "
                f"{name!r} is none. Declare it in the dataclass."
            )
        PyObject_GenericSetAttr(self, name, value)
        if part is not None:
            link.note()

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{name!r} cannot be deleted from a dataclass of a native field.")

    def __reduce_ex__(self, protocol: object) -> object:
        twin = new_instance_of(self.__class__)
        for each in dataclasses.fields(twin):
            setattr(twin, each.name, getattr(self, each.name))
        getattr(twin, "__dict__", {}).update(getattr(self, "__dict__", {}))
        return twin.__reduce_ex__(protocol)


@cython.cfunc
def node_class_of(cls: object) -> object:
    for each in type.__subclasses__(cls):
        if each.__bases__[0] is FieldInstance:
            return each
    namespace: dict = {
        "__module__": __name__,
        "__qualname__": cls.__qualname__,
        "__slots__": (LINK,),
    }
    namespace["__class__"] = property(lambda node: type(node).__bases__[1])
    return type(cls.__name__, (FieldInstance, cls), namespace)
