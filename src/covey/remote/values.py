"""Values as scenes have them, but with the world's own ids, and within an allowance."""

from collections import deque
from typing import Any, get_args

import numpy as np

from covey.assets import Handle
from covey.plugin.fields import ConversionError, Decoder, Encoder
from covey.remote import limits
from covey.remote.errors import ErrorCode, RpcError
from covey.tooling.scenes import TypeRegistry
from covey.tooling.values import TAG, choices_in, wrong

OPAQUE = "covey.Opaque"
"""The tag of a value that JSON cannot hold."""


class ResponseBudget:
    """It is spent before the work is done, so that what is too large costs nothing."""

    def __init__(self) -> None:
        self._left = limits.MOST_VALUES

    def spend(self, count: int, advice: str = "") -> None:
        self.check(count, advice)
        self._left -= count

    def check(self, count: int, advice: str = "") -> None:
        if count > self._left:
            advice = advice or 'Ask for less at a time. A query takes "limit" and "offset".'
            message = f"A request may read or write {limits.MOST_VALUES:,} values. {advice}"
            raise RpcError(ErrorCode.TOO_MUCH, message)


class RemoteEncoder(Encoder):
    """One value that a scene would refuse does not hide the fields beside it."""

    def __init__(self, allowance: ResponseBudget) -> None:
        super().__init__(int, uses_hints=True)
        self._allowance = allowance

    def _encode(self, value: Any, hint: Any, is_trusted: bool) -> Any:
        if isinstance(value, list | tuple | set | frozenset | dict | deque):
            self._allowance.check(len(value))
        size = len(value) if isinstance(value, str | bytes | bytearray) else 0
        size = value.nbytes if isinstance(value, np.ndarray) else size
        self._allowance.spend(1 + size // limits.BYTES_PER_VALUE)
        try:
            return super()._encode(value, hint, is_trusted)
        except ConversionError:
            return {TAG: OPAQUE, "value": type(value).__name__}


class RemoteDecoder(Decoder):
    def __init__(self, known: TypeRegistry, allowance: ResponseBudget) -> None:
        super().__init__(known, entity_id, Handle._of_path)
        self.handles: dict[Handle[Any], type | None] = {}
        """Those that it has read, each with the type of asset that its field asks for."""
        self._allowance = allowance

    def decode(self, plain: Any, hint: Any) -> Any:
        self._allowance.spend(1, "Send less at a time.")
        if type(plain) is dict and plain.get(TAG) == OPAQUE:
            raise ConversionError(
                "It stands for a value that JSON cannot hold. Mutate the other fields."
            )
        if isinstance(value := super().decode(plain, hint), Handle):
            kinds = [k for cls, own in choices_in(hint) if cls is Handle for k in get_args(own)]
            self.handles[value] = kinds[0] if kinds and isinstance(kinds[0], type) else None
        return value


def entity_id(plain: Any) -> int:
    """Digits in a string will do, since JavaScript rounds numbers of more than 53 bits."""
    is_digits = type(plain) is str and plain.isascii() and plain.isdigit() and len(plain) < 20
    number = int(plain) if is_digits else plain
    if type(number) is not int or not 0 < number < 1 << 63:
        raise wrong("the id of an entity, as a whole number or as its digits in a string", plain)
    return number
