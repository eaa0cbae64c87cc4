import enum
import json
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey import Color, Component, Entity, Timer, Vec2
from covey import field as covey_field
from covey.assets import Handle
from covey.reflect.errors import ConversionError
from covey.reflect.plain import Decoder, Encoder
from covey.scene.loading.registry import TypeRegistry


class Suit(enum.Enum):
    HEARTS = 1
    SPADES = 2


class Layers(enum.IntFlag):
    GROUND = 1
    AIR = 2
    BOTH = 3


class Cell(NamedTuple):
    row: int
    column: int = 0


@dataclass(frozen=True, slots=True)
class Item:
    weight: float
    tags: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Sword(Item):
    edge: int = 1


class Stats(Component):
    speed: float = covey_field(default=1.0, was="pace")


KNOWN = TypeRegistry(None, [Suit, Layers, Cell, Item, Sword, Stats])


def written(value, hint, uses_hints=True):
    plain = Encoder(int, uses_hints=uses_hints).member("it", value, hint)
    return json.loads(json.dumps(plain, allow_nan=False))


def read(plain, hint):
    return Decoder(KNOWN, lambda number: number + 100, Handle._of_path).decode(plain, hint)


@pytest.mark.parametrize(
    ("value", "hint", "plain"),
    [
        (None, int | None, None),
        (float("-inf"), float, "-inf"),
        (Suit.SPADES, Suit | None, "SPADES"),
        (Layers(0), Layers, ""),
        (Layers.BOTH, Layers, "BOTH"),
        (Layers(9), Layers, "GROUND|8"),
        ([Vec2(1, 2)], Sequence[Vec2], [[1.0, 2.0]]),
        ((1, "a"), tuple[int, str], [1, "a"]),
        ({3, 1, 2}, set[int], [1, 2, 3]),
        (deque([1], 4), deque[int], {"maxlen": 4, "items": [1]}),
        ({Suit.HEARTS: 1}, dict[Suit, int], {"HEARTS": 1}),
        ({1: "a"}, dict[int, str], [[1, "a"]]),
        ({"$type": 1}, dict[str, int], [["$type", 1]]),
        (Cell(1, 2), Cell, {"row": 1, "column": 2}),
        (Item(1.5), Item, {"weight": 1.5, "tags": []}),
        (Sword(1.0), Item, {"$type": "Sword", "value": {"weight": 1.0, "tags": [], "edge": 1}}),
        (Stats(2), Stats, {"speed": 2.0}),
        (Path("a/b"), Path, "a/b"),
        (b"hi", bytes, "aGk="),
        (Handle._of_path("a.png"), Handle[str], "a.png"),
        ((1,), Any, {"$type": "tuple", "value": [1]}),
        ("nan", float | str, "nan"),
        (float("inf"), float | str, {"$type": "float", "value": "inf"}),
        ([None], list[int], [{"$type": "NoneType", "value": None}]),
    ],
)
def test_how_a_value_is_written(value, hint, plain):
    assert written(value, hint) == plain
    for each in (plain, written(value, hint, uses_hints=False)):
        assert read(each, hint) == value and type(read(each, hint)) is type(value)


@pytest.mark.parametrize("uses_hints", [True, False])
def test_a_plain_integer_where_an_entity_belongs_is_remapped(uses_hints):
    hint = list[Entity]
    assert read(written([1, np.int64(2), Entity(3)], hint, uses_hints), hint) == [101, 102, 103]


def test_a_scene_has_floats_for_floats_and_a_save_keeps_what_was_there():
    assert repr(written([1], list[float])) == "[1.0]"
    assert repr(read(written([1], list[float], uses_hints=False), list[float])) == "[1]"


def test_arrays_and_generators_go_on_as_they_were():
    array = np.arange(6, dtype=">i2").reshape(2, 3).T
    copy = read(written(array, Any), Any)
    assert np.array_equal(copy, array) and copy.dtype == np.int16 and copy.flags.writeable
    for generator in (random.Random(1), np.random.default_rng(1)):
        assert read(written(generator, Any), Any).random() == generator.random()


@pytest.mark.parametrize(
    ("plain", "hint", "value"),
    [
        (1, float | str, 1.0),
        ("#00f", Color, Color(0, 0, 1)),
        ({"1": 2}, dict[int, int], {1: 2}),
        ("AIR | BOTH", Layers, Layers.BOTH),
        ({"row": 1}, Cell, Cell(1, 0)),
        ({"pace": 3}, Stats, Stats(3)),
        ({"seconds": 2}, Timer, Timer(2)),
    ],
)
def test_other_spellings_are_read(plain, hint, value):
    assert repr(read(plain, hint)) == repr(value)


def endless():
    (items := []).append(items)
    return items


@pytest.mark.parametrize(
    ("value", "hint", "within", "cause"),
    [
        ([Item(1, [object()])], Any, ".it[0].tags[0]", "type object cannot be stored"),
        (defaultdict(list), Any, ".it", "type defaultdict cannot be stored"),
        (np.array(["a"]), Any, ".it", "Use one of numbers"),
        ((1, 2, 3), tuple[int, int], ".it", "It has 3 items, and its annotation has 2"),
        (endless(), Any, ".it[0][0]", "contains itself"),
    ],
)
def test_what_cannot_be_written(value, hint, within, cause):
    with pytest.raises(ConversionError, match=cause) as caught:
        written(value, hint)
    assert caught.value.within.startswith(within) and len(caught.value.within) <= 100


@pytest.mark.parametrize("name", ["os.system", "object", "World", "Popen"])
def test_a_file_names_no_other_classes(name):
    with pytest.raises(ConversionError, match="is not known"):
        read({"$type": name, "value": []}, Any)


HINTS = [Any, int, float, str, bool, Vec2, Suit, Layers, Item, Cell, Stats, bytes, np.ndarray]
HINTS += [list[int], list[Vec2] | str, tuple[float, ...], dict[int, Suit], set[str], deque]
HINTS += [Mapping[str, Item], Sequence[Any], Item | dict, Path | None, random.Random, Color]
keys = st.integers() | st.text(max_size=2) | st.sampled_from([*Suit, "$type", Cell(1), None])
values = st.recursive(
    keys | st.booleans() | st.floats() | st.binary(max_size=2) | st.builds(Vec2, st.floats()),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.dictionaries(keys, inner, max_size=3),
        st.dictionaries(keys, inner, max_size=2).map(OrderedDict),
        st.lists(keys, max_size=2).map(Counter),
        st.builds(Item, inner, inner),
    ),
    max_leaves=6,
)


@settings(max_examples=250, deadline=None)
@given(values, st.sampled_from(HINTS))
def test_a_value_comes_back_whatever_its_annotation_says(value, hint):
    assert repr(read(written(value, hint, uses_hints=False), hint)) == repr(value)
    plain = written(value, hint)
    assert repr(written(read(plain, hint), hint)) == repr(plain)


words = st.sampled_from(
    ["$type", "value", "dtype", "shape", "data", "items", "maxlen", "weight", "row", "int8", "²"]
    + ["ndarray", "Random", "Generator", "set", "deque", "Item", "Timer", "Path", "AIR", ""]
)
plains = st.recursive(
    words | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.dictionaries(words, inner, max_size=3),
        st.fixed_dictionaries({"$type": words, "value": inner}),
    ),
    max_leaves=6,
)


@settings(max_examples=300, deadline=None)
@given(plains, st.sampled_from(HINTS))
def test_any_data_is_a_value_that_can_be_written_or_a_misfit(plain, hint):
    try:
        value = read(plain, hint)
    except ConversionError as problem:
        assert problem.cause.endswith((".", "?"))
    else:
        assert type(read(written(value, hint), hint)) is type(value)
