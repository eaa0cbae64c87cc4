"""The operations of strings that take a loop."""

from typing import Any


def has_any_affix(text: str, parts: Any, start: Any, end: Any, is_suffix: bool) -> bool:
    if is_suffix:
        return any(text.endswith(part, start, end) for part in parts)
    return any(text.startswith(part, start, end) for part in parts)


def repr_of_entity(entity: int) -> str:
    generation, index = divmod(entity, 1 << 32)
    return f"Entity({index}v{generation})" if generation > 0 else f"Entity({int(entity)})"


class Methods:
    def join(self: Any, iterable: Any, /) -> Any:
        pieces = self._new_list()
        for piece in iterable:
            pieces.append(piece)
        return self._join(pieces)
