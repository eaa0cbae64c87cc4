"""A copy of an iterator goes on as Python's own does, wherever that stands."""

import enum
import itertools as it
import operator
from collections import Counter, OrderedDict, defaultdict, deque

import numpy as np
import pytest

from covey.reflect.copying import Copier
from covey.reflect.digests import digest
from covey.reflect.iterators import unstorable_source

Side = enum.Enum("Side", "LEFT RIGHT UP")
WORDS = ["a", "bb", "bb", "c", "dd", "e"]


def table(kind=dict):
    made = kind(zip("abcde", range(5), strict=True))
    del made["b"]
    return made


def groups_and_lines():
    return it.chain.from_iterable(map(operator.itemgetter(1), it.groupby(WORDS, len)))


def two_of_a_tee():
    ahead, behind = it.tee(range(130))
    return zip(it.islice(ahead, 50, None, 5), it.islice(behind, 0, None, 9), strict=False)


CASES = [
    *("WORDS", "tuple(WORDS)", "'abc'", "'äbc'", "b'abc'", "bytearray(3)", "range(2, 9, 2)"),
    *("range(1 << 70, (1 << 70) + 3)", "np.arange(4)", "deque(WORDS)", "Side", "[]"),
    *(f"table({k}).{v}()" for k in ("dict", "OrderedDict") for v in ("keys", "values", "items")),
]
CASES += [f"reversed({each})" for each in CASES]
CASES += [
    *("{1, 5, 9, 200}", "frozenset(WORDS)", "defaultdict(int, a=1)", "Counter(WORDS).elements()"),
    *("np.eye(2).flat", "np.arange(6).reshape(2, 3).T.flat", "map(list, np.eye(3))"),
    *("np.ndenumerate(np.eye(2))", "iter([0, 1, 2, 3].pop, 1)", "enumerate(Side, 4)"),
    *("zip(WORDS, 'xyz')", "zip(WORDS, 'xyz', strict=True)", "map(max, 'abc', 'cba')"),
    *("filter(None, [0, 1, 0, 2])", "it.count()", "it.count(0.5, 0.25)", "it.count(1 << 70)"),
    *("it.repeat(1)", "it.repeat(None, 3)", "it.cycle('abc')", "it.cycle('')", "it.cycle('a')"),
    *("it.chain('ab', '', table().values())", "it.chain.from_iterable(WORDS)"),
    *("it.islice(WORDS, 3)", "it.islice(it.count(), 2, 12, 3)", "it.islice(WORDS, 1, None, 2)"),
    *("it.pairwise(WORDS)", "it.accumulate(WORDS)", "it.accumulate([1, 2, 3], max, initial=2)"),
    *("it.takewhile(bool, [1, 2, 0, 3])", "it.dropwhile(bool, [1, 0, 2, 0])"),
    *("it.starmap(max, [(1, 2), (4, 3)])", "it.filterfalse(None, [0, 1, 0])"),
    *("it.compress(WORDS, it.cycle([1, 0]))", "it.zip_longest('a', 'bcd', 'ef', fillvalue=0)"),
    *("it.product('aa', 'xyz')", "it.product()", "it.permutations('abc', 2)"),
    *("it.combinations('aabc', 2)", "it.combinations_with_replacement('abc', 2)"),
    *("groups_and_lines()", "map(operator.itemgetter(0), it.groupby(WORDS))", "two_of_a_tee()"),
    *(["it.batched(WORDS, 4)"] if hasattr(it, "batched") else []),
]


def step(iterator):
    try:
        return next(iterator)
    except (StopIteration, ValueError, RuntimeError) as error:
        return type(error)


@pytest.mark.parametrize("case", CASES)
def test_a_copy_and_its_copies_give_the_same_items_and_digests(case):
    original, copies = iter(eval(case)), []
    for _ in range(18):
        copies = [*copies, *map(Copier().whole, [original, *copies[-1:]])]
        assert {digest([each]) for each in copies} == {digest([original])}
        expected = step(original)
        assert [step(each) for each in copies] == [expected] * len(copies)
    assert unstorable_source(original) is None


CHANGES = [
    *((f"table({kind})", "x.update(e=9)") for kind in ("dict", "OrderedDict")),
    *((f"table({kind})", "x.update(z=9)") for kind in ("dict", "OrderedDict")),
    ("Counter(WORDS)", "x.subtract('e')"),
    *(("WORDS[:]", change) for change in ("x.append(1)", "x.pop(0)", "x.clear()", "x.reverse()")),
    *(("deque(WORDS)", change) for change in ("x.__setitem__(2, 0)", "x.append(1)")),
    *(("{1, 2, 3, 4}", change) for change in ("x.add(9)", "x.add(1)", "x.pop()")),
    ("np.arange(5)", "x.fill(7)"),
]


@pytest.mark.parametrize("is_before_the_copy", [False, True])
@pytest.mark.parametrize("way", [iter, reversed])
@pytest.mark.parametrize(("container", "change"), CHANGES)
def test_a_copy_sees_the_changes_of_its_container(container, change, way, is_before_the_copy):
    x = eval(container)
    loop = (iter if isinstance(x, set) else way)(x.items() if isinstance(x, dict) else x)
    next(loop)
    if is_before_the_copy:
        eval(change)
    twin_loop, twin = Copier().whole([loop, x])
    for each in () if is_before_the_copy else (x, twin):
        eval(change, {"x": each})
    for _ in range(8):
        expected = step(loop)
        assert step(twin_loop) == expected
        if expected is RuntimeError:
            break


def test_a_view_stays_on_its_dict():
    for mapping in (table(), table(OrderedDict), defaultdict(int, table()), Counter(table())):
        values, twin = Copier().whole([mapping.values(), mapping])
        twin["a"] = 7
        assert list(values) == [7, 2, 3, 4]


def test_a_generator_is_found_inside_other_iterators():
    def lines():
        yield "a"

    assert unstorable_source(enumerate(zip(np.arange(3), deque(), lines(), strict=False))) == (
        "the generator lines"
    )
