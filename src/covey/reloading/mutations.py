"""Telling whether an object, or anything in it, has been changed in place."""

import enum
import hashlib
import itertools
import pickle
import warnings
from types import FunctionType, GeneratorType, ModuleType, SimpleNamespace
from typing import Any

from covey.assets import Handle
from covey.tooling.values import Floats, Record
from covey.tooling.world import is_external


def digest_of(value: object) -> bytes | None:
    """Compare it only with a digest of the same object. It is None if the object is too deep."""
    digest = hashlib.blake2b()
    try:
        with warnings.catch_warnings(action="ignore"):
            _Digester(SimpleNamespace(write=digest.update), protocol=5).dump(value)
    except Exception:
        return None
    return digest.digest()


def is_engine_object(value: object) -> bool:
    """Whether it is one of Covey's own objects, such as an App, and not a value such as a Vec2."""
    module = str(type(value).__module__)
    is_covey = module.startswith("covey.") and not module.startswith("covey.demos.")
    return is_covey and not isinstance(value, Record | Floats | Handle | int | tuple)


class _Digester(pickle.Pickler):
    """Pickle sees the state of native objects too, as of a Random. Nothing is ever unpickled."""

    def reducer_override(self, value: Any) -> Any:
        if value is tuple:
            return NotImplemented
        is_code = isinstance(value, type | FunctionType | ModuleType | enum.Enum)
        if is_code or is_engine_object(value) or is_external(type(value)):
            return _standing_for(value)
        if isinstance(value, GeneratorType):
            frame = value.gi_frame
            return _standing_for(value, frame and (frame.f_lasti, dict(frame.f_locals)))
        if isinstance(value, itertools.count):
            return _standing_for(value, repr(value))
        try:
            recipe = value.__reduce_ex__(5)
        except Exception:
            return _standing_for(value, getattr(value, "__dict__", None))
        return _standing_for(value) if isinstance(recipe, str) else recipe


def _standing_for(value: object, state: object = None) -> tuple[Any, ...]:
    return tuple, ((id(value),),), state
