"""From a file's bytes to its document. A GLB is known by its first bytes, not by its name."""

import struct
from typing import TypeVar

import msgspec

from covey.assets.json_lines import line_of, line_of_damage, place_of_mistake
from covey.assets.text_files import decode_text, searchable_text
from covey.gltf.reader import limits
from covey.gltf.reader.schema import SUPPORTED_EXTENSIONS, GltfDocument, Preamble

T = TypeVar("T")

AGAIN = "Export it again."
_AS_VERSION_2 = "Export it as glTF 2.0."
_UNCOMPRESSED = "Export it without compression"
_WITHOUT = {
    "KHR_draco_mesh_compression": f"{_UNCOMPRESSED}: in Blender, untick Data > Compression.",
    "EXT_meshopt_compression": f"{_UNCOMPRESSED}: with gltfpack, leave out -c and -cc.",
    "KHR_meshopt_compression": f"{_UNCOMPRESSED}: with gltfpack, leave out -c and -cc.",
    "KHR_texture_basisu": "Export it with PNG, JPEG or WebP textures.",
}


def open_file(data: bytes) -> tuple[GltfDocument, memoryview | None]:
    """The document, and the binary chunk if there is one."""
    if not data:
        raise ValueError(f"The file is empty. {AGAIN}")
    if data.startswith(b"version https://git-lfs"):
        raise ValueError("This is a Git LFS pointer, not the model. Run `git lfs pull`.")
    json, binary = _chunks(memoryview(data)) if data.startswith(b"glTF") else (data, None)
    if not searchable_text(json).lstrip().startswith("{"):
        raise ValueError(f"This is neither glTF's JSON nor a GLB. {_AS_VERSION_2}")
    text = decode_text(json).rstrip("\0\x1a \t\r\n")  # Some exporters pad with zeros.
    if text.count(",") + text.count("{") > limits.MOST_JSON_VALUES:
        raise ValueError(
            f"Its JSON has more than the limit of {limits.MOST_JSON_VALUES:,} values. "
            "Split the model into several files."
        )
    _check_readable(_decoded(text, Preamble))
    return _decoded(text, GltfDocument), binary


def _chunks(data: memoryview) -> tuple[bytes, memoryview | None]:
    if len(data) < 12:
        raise ValueError(f"The GLB is truncated after {len(data)} bytes. Copy it again.")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise ValueError(f"The GLB has version {version}. {_AS_VERSION_2}")
    if length > len(data):
        raise ValueError(
            f"The GLB is truncated: it has {len(data):,} of its {length:,} bytes. Copy it again."
        )
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= length and len(chunks) < 2:  # Later ones belong to extensions.
        size, kind = struct.unpack_from("<I4s", data, start)
        if start + 8 + size > length or kind in chunks:
            raise ValueError(f"The GLB is damaged in its chunk at byte {start:,}. {AGAIN}")
        chunks[kind] = data[start + 8 : start + 8 + size]
        start += 8 + size
    if b"JSON" not in chunks:
        raise ValueError(f"The GLB is damaged: it has no JSON chunk. {AGAIN}")
    return bytes(chunks[b"JSON"]), chunks.get(b"BIN\0")


def _decoded(text: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=kind, strict=False)  # An integer may be "5.0".
    except msgspec.ValidationError as error:
        cause = str(error).replace(" - at `$.", ", at `")
        line = line_of(text, place_of_mistake(error))
        raise ValueError(f"It does not follow glTF 2.0: {cause}, in line {line}. {AGAIN}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        line = line_of_damage(text, error)
        raise ValueError(f"Its JSON is damaged in line {line} ({error}). {AGAIN}") from None
    except RecursionError:
        raise ValueError(f"Its JSON is nested too deeply. {AGAIN}") from None


def _check_readable(preamble: Preamble) -> None:
    if (asset := preamble.asset) is None:
        raise ValueError(f'This JSON is no glTF, since it has no "asset". {_AS_VERSION_2}')
    if asset.version.partition(".")[0] != "2":
        raise ValueError(f"It is glTF {asset.version:.20}. {_AS_VERSION_2}")
    if asset.min_version != "2.0":
        raise ValueError(f"It needs glTF {asset.min_version:.20}. {_AS_VERSION_2}")
    if missing := unsupported(preamble.extensions_required):
        fixes = dict.fromkeys(_WITHOUT.get(name, "Export it without that.") for name in missing)
        raise ValueError(
            f"It requires {', '.join(missing):.500}, which Covey does not support. "
            + " ".join(fixes)
        )


def unsupported(extensions: tuple[str, ...]) -> list[str]:
    return [name for name in dict.fromkeys(extensions) if name not in SUPPORTED_EXTENSIONS]
