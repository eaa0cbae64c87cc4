"""What a material's WGSL declares: its values and its textures."""

import re
from typing import NamedTuple

_COMMENT_MARK = re.compile(r"/\*|\*/|//[^\n]*")
_STRUCT = re.compile(r"\bstruct\s+Material\s*\{([^}]*)\}")
_TEXTURE = re.compile(r"\bvar\s+(\w+)\s*:\s*texture_2d\s*<\s*f32\s*>\s*;")
_TYPE = re.compile(r"([fiu])32|vec([234])(?:([fiu])|<([fiu])32>)")
FIRST_TEXTURE = 3  # The bindings before it are the values and two samplers.


class UniformMember(NamedTuple):
    type: str
    code: str
    """Of one part, as the module `struct` has it."""
    parts: int
    offset: int


class Declarations(NamedTuple):
    code: str
    """With its bindings, and with every line where it was."""
    values: dict[str, UniformMember]
    textures: tuple[str, ...]
    size: int


def read_declarations(source: str) -> Declarations:
    """Raises ValueError for what a material's code may not have, or must have."""
    code = _without_comments(source.removeprefix("\ufeff"))
    if "\0" in code:  # The compiler would take it for the end.
        raise ValueError(f"Line {_line_at(code, code.index(chr(0)))} has a NUL byte. Remove it.")
    if not re.search(r"\bfn\s+fragment\b", code):
        raise ValueError("It has no function `fn fragment(in: Fragment) -> vec4f`. Add one.")
    if (unclosed := code.count("{") - code.count("}")) > 0:  # The error would be in Covey's code.
        raise ValueError(f"It ends with {unclosed} of its braces still open. Close them.")
    if not code.rstrip().endswith(("}", ";")):
        raise ValueError("It ends in the middle of a declaration. Finish that, or remove it.")
    if found := re.search(r"@\s*(group|binding|fragment|vertex)\b", code):
        line = _line_at(code, found.start())
        raise ValueError(
            f"Line {line} has @{found[1]}. Remove it: Covey adds the entry points, and binds "
            "`struct Material` and each `var name: texture_2d<f32>;`."
        )
    textures = tuple(_TEXTURE.findall(code))
    code = _TEXTURE.sub(
        lambda found: f"@group(2) @binding({FIRST_TEXTURE + textures.index(found[1])}) {found[0]}",
        code,
    )
    values: dict[str, UniformMember] = {}
    size = 0
    if members := _STRUCT.search(code):
        code += "\n@group(2) @binding(0) var<uniform> material: Material;"
        for member in filter(None, re.sub(r"\s", "", members[1]).split(",")):
            name, _, kind = member.partition(":")
            values[name] = value = _value_of(name, kind, size)
            size = value.offset + 4 * value.parts
    return Declarations(code, values, textures, max(16, -(-size // 16) * 16))


def _value_of(name: str, kind: str, start: int) -> UniformMember:
    if not (name.isidentifier() and (found := _TYPE.fullmatch(kind))):
        raise ValueError(
            f"struct Material has `{name}: {kind}`. Its members are f32, i32, u32 or vectors of "
            "those, with commas between them and no attributes."
        )
    parts = int(found[2] or 1)
    alignment = 16 if parts == 3 else 4 * parts
    code = (found[1] or found[3] or found[4]).replace("u", "I")
    return UniformMember(kind, code, parts, -(-start // alignment) * alignment)


def _without_comments(source: str) -> str:
    """Block comments nest. Each becomes blanks, so that an error's line and column stay right."""
    pieces, depth, start, at = [], 0, 0, 0
    while mark := _COMMENT_MARK.search(source, at):
        at = mark.start() + 2
        if mark[0] == "/*" or (mark[0] != "*/" and not depth):
            if not depth:
                pieces.append(source[start : mark.start()])
                start = mark.start()
            if mark[0] == "/*":
                depth += 1
            else:
                start = at = mark.end()
        elif mark[0] == "*/" and depth:
            depth -= 1
            if not depth:
                pieces.append(re.sub(r"[^\n]", " ", source[start:at]))
                start = at
        else:
            at -= 1
    if depth:
        raise ValueError(f"Line {_line_at(source, start)} opens a comment. Close it with */.")
    return "".join([*pieces, source[start:]])


def _line_at(code: str, position: int) -> int:
    return code.count("\n", 0, position) + 1
