"""Pickling classes that another process cannot import, and that must be made whole at once.

cloudpickle makes an empty class from `__orig_bases__`, and sets its attributes afterwards. That is
too late for a record's layout, and it would duplicate a class such as `State[Game]`. So such a
class lists a ClassRecipe among its original bases, and its metaclass follows the recipe.
"""

import copyreg
from collections.abc import Callable
from typing import Any


class ClassRecipe:
    """A call that makes a class.

    Its arguments should be tuples: in a cycle, pickle may hand over a list or a dict unfilled.
    """

    def __init__(self, make: Callable[..., Any], *arguments: Any) -> None:
        self.make, self.arguments = make, arguments

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[()]:
        return ()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.make, *self.arguments)

    def attach_to(self, cls: Any) -> None:
        """Have the class pickled by this recipe, in place of any that it had."""
        bases = vars(cls).get("__orig_bases__", cls.__bases__)
        cls.__orig_bases__ = (*(each for each in bases if not isinstance(each, ClassRecipe)), self)


class Derivation(ClassRecipe):
    """The recipe of a class that a process makes once for its argument, as `State[Game]` is."""


class RecipeType(type):
    """The metaclass of classes that have a ClassRecipe."""

    def __new__(mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        if (recipe := recipe_in(namespace)) is not None:
            return recipe.make(*recipe.arguments)
        return super().__new__(mcs, name, bases, namespace)

    def __init_subclass__(mcs) -> None:
        super().__init_subclass__()
        copyreg.pickle(mcs, _reduce_by_reference)


def recipe_in(namespace: Any) -> ClassRecipe | None:
    """The recipe in a class's namespace, if there is one."""
    last = (None, *namespace.get("__orig_bases__", ()))[-1]
    return last if isinstance(last, ClassRecipe) else None


def _reduce_by_reference(cls: type) -> Any:
    """Plain pickle finds a class by its name, and a derived class has none in any module."""
    recipe = recipe_in(vars(cls))
    return (recipe.make, recipe.arguments) if isinstance(recipe, Derivation) else cls.__qualname__


copyreg.pickle(RecipeType, _reduce_by_reference)
