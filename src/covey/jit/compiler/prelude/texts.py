"""The operations of strings that take a loop."""

from typing import Any

from covey.jit.compiler.prelude.intrinsics import beyond_reach


def has_any_affix(text: str, parts: Any, start: Any, end: Any, is_suffix: bool) -> bool:
    if is_suffix:
        return any(text.endswith(part, start, end) for part in parts)
    return any(text.startswith(part, start, end) for part in parts)


def repr_of_entity(entity: int) -> str:
    generation, index = divmod(entity, 1 << 32)
    return f"Entity({index}v{generation})" if generation > 0 else f"Entity({int(entity)})"


def filled_in(template: str, positional: Any, named: Any) -> str:
    """`str.format`, for a template that is not a constant."""
    pieces, at, count, is_numbered = [], 0, 0, False
    for end, character in enumerate(template):
        if end < at or character not in "{}":
            continue
        pieces.append(template[at:end])
        if template.startswith(character, end + 1):
            pieces.append(character)
            at = end + 2
            continue
        at = template.find("}", end) + 1
        field, _, spec = template[end + 1 : at - 1].partition(":")
        name, mark, conversion = field.partition("!")
        is_numbered |= name.isdecimal()
        count += not name
        is_odd = any(each in name for each in ".[{") or "{" in spec or (is_numbered and count > 0)
        if character == "}" or at == 0 or is_odd or mark + conversion not in ("", "!r", "!s"):
            beyond_reach(
                "Where the text before .format() is no constant, compiled code takes only fields "
                "such as {}, {0} and {name!r:>8}. Check this one, or use an f-string."
            )
        if name and not name.isdecimal():
            value = named[name]
        elif (index := int(name) if name else count - 1) < len(positional):
            value = positional[index]
        else:
            raise IndexError(f"Replacement index {index} out of range for positional args tuple")
        if mark:
            value = repr(value) if conversion == "r" else str(value)
        pieces.append(format(value, spec))
    return "".join([*pieces, template[at:]])


class Methods:
    def join(self: Any, iterable: Any, /) -> Any:
        pieces = self._new_list()
        for piece in iterable:
            pieces.append(piece)
        return self._join(pieces)
