"""From Tiled's XML to the shape of its JSON, so that one reader serves both. Numbers stay text."""

from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

Plain = dict[str, Any]

_LAYERS = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
_LISTS = {
    ("map", "tileset"): "tilesets",
    ("tileset", "tile"): "tiles",
    ("objectgroup", "object"): "objects",
}


def read_xml(text: str) -> Plain:
    if "<!ENTITY" in text:
        raise ValueError("It defines XML entities, which Tiled never does. Save it with Tiled.")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"Its XML is damaged: {error}.") from None
    return _plain(root) | {"type": root.tag}


def _plain(element: Element) -> Plain:
    plain: Plain = {name: value for name, value in element.attrib.items() if "}" not in name}
    for child in element:
        if child.tag in _LAYERS and element.tag != "tile":
            plain.setdefault("layers", []).append(_plain(child) | {"type": _LAYERS[child.tag]})
        elif (key := _LISTS.get((element.tag, child.tag))) is not None:
            plain.setdefault(key, []).append(_plain(child))
        elif child.tag in _FORMS:
            plain |= _FORMS[child.tag](child)
        else:
            plain[child.tag] = _plain(child)
    return plain


def _image(element: Element) -> Plain:
    names = {"source": "image", "width": "imagewidth", "height": "imageheight"}
    names["trans"] = "transparentcolor"
    plain = {names[key]: value for key, value in element.attrib.items() if key in names}
    if (data := element.find("data")) is not None:
        plain["imagedata"] = data.text or ""
    return plain


def _data(element: Element) -> Plain:
    def ids(holder: Element) -> Any:
        if element.get("encoding"):
            return holder.text or ""
        return ",".join(tile.get("gid", "0") for tile in holder.iterfind("tile"))

    chunks = [chunk.attrib | {"data": ids(chunk)} for chunk in element.iterfind("chunk")]
    return element.attrib | ({"chunks": chunks} if chunks else {"data": ids(element)})


def _points(element: Element) -> Plain:
    pairs = [pair.partition(",") for pair in element.get("points", "").split()]
    return {element.tag: [{"x": x, "y": y} for x, _, y in pairs]}


def _properties(element: Element) -> Plain:
    return {"properties": [_property(each) for each in element.iterfind("property")]}


def _property(element: Element) -> Plain:
    value: Any = element.get("value", element.text or "")
    if element.get("type") == "class":
        value = [_property(each) for each in element.iterfind("properties/property")]
    elif element.get("type") == "list":
        value = [_property(each) for each in element.iterfind("item")]
    return {"name": element.get("name", ""), "type": element.get("type", "string"), "value": value}


_FORMS: dict[str, Callable[[Element], Plain]] = {
    "image": _image,
    "data": _data,
    "polygon": _points,
    "polyline": _points,
    "properties": _properties,
    "animation": lambda element: {"animation": [frame.attrib for frame in element]},
    "text": lambda element: {"text": element.attrib | {"text": element.text or ""}},
    "ellipse": lambda _: {"ellipse": True},
    "capsule": lambda _: {"capsule": True},
    "point": lambda _: {"point": True},
}
