"""Dicts and sets in compiled code."""

import pytest


def test_dict_methods(same):
    same("""
        d = {"a": 1, "b": 2, **{"c": 3, "a": 4}}
        d["z"] = 0.5; d.update({"b": None}); d.update([("k", 1)]); d |= {"m": 2}; d.update(q=3)
        print(d, d.get("a"), d.get("x"), d.get("x", "no"), d.pop("c"), d.pop("x", 0), d.popitem())
        print(d.setdefault("n", 7), d.setdefault("n", 8), list(d), d.keys(), d.values(), d.items())
        del d["a"]
        d["a"] = 1
        print(d, "a" in d, 1 in d.values(), ("a", 1) in d.items(), len(d), list(reversed(d)))
        print(d == d.copy(), d != {}, d | {"b": 1}, dict(zip("xy", (1, 2))), dict(a=1))
        print(dict.fromkeys("abca", 0), {v: k for k, v in d.items()}, max(d, key=len))
        numbers = {1: "int", 2.5: "float", (1, 2): "tuple", None: "none", Vec2(1, 2): "vector"}
        numbers[1.0] = numbers[True] + "!"
        print(numbers, numbers[1.0, 2], numbers[Vec2(1, 2)], -1 in numbers, 2**70 in numbers)
        d.clear()
        print(d, bool(d))
    """)


def test_a_dict_through_many_changes(same):
    same("""
        d, state = {}, 5
        for n in range(5000):
            state = (state * 48271) % 2147483647
            key = (state % 23 - 2, f"k{state % 5}")
            match state >> 8 & 7:
                case 0 | 1: d.pop(key, None)
                case 2 if d: d.popitem()
                case _: d.setdefault(key, []).append(n)
            if n % 500 == 0:
                print(d)
    """)


def test_the_dicts_of_collections(same):
    same("""
        groups = defaultdict(list)
        nested = defaultdict(lambda: defaultdict(int))
        start = 10
        health = defaultdict(lambda: start)
        for n, word in enumerate("the quick brown fox jumps over the lazy dog".split()):
            groups[len(word)].append(word)
            nested[word[0]][n % 2] += 1
            health[word] -= n
        print(groups, groups[0], len(groups), {k: dict(v) for k, v in nested.items()}, dict(health))
        a, b = Counter("abracadabra"), Counter({"a": 9, "z": 1, "b": -1})
        print(a, a["q"], a.most_common(2), a.total(), "".join(a.elements()), Counter())
        print(a + b, a - b, a | b, a & b, +b, -b, a <= b, a == Counter(a), a > Counter("ab"))
        a.update("zz"); a.subtract(b); a += b; a -= Counter("aaaaa"); del a["missing"]
        print(a)
        recent = OrderedDict(a=1, b=2, c=3)
        recent.move_to_end("a"); recent.move_to_end("c", last=False)
        print(recent.popitem(last=False), list(recent.items()))
    """)


@pytest.mark.parametrize("key", ["n", "(n % 7, n // 7)", "f'k{n}'", "n * 0.25", "n << 40"])
def test_a_set_has_the_order_of_the_interpreter(same, key):
    same(f"""
        def key(n): return {key}

        def run():
            a, b, state = set(), set(), 7
            for step in range(1500):
                state = (state * 48271) % 2147483647
                n = state % (20 + step // 5) - 3
                match state >> 10 & 63:
                    case 0: a = a & b
                    case 1: a |= b
                    case 2: b = b - a
                    case 3: a ^= b
                    case 4: b = set(a)
                    case 5: b &= a
                    case 6: b -= a
                    case 7: b = a ^ b
                    case 8: a = a | b
                    case 9 | 10 if a: print(a.pop())
                    case 11: b.clear()
                    case 12: a.update([key(m) for m in range(n)])
                    case 13: a = a.difference([key(n), key(1)]).union(dict.fromkeys(b))
                    case 14: b = b.intersection(list(a)) | dict.fromkeys(a).keys() - b
                    case 15: print(hash(frozenset(a)), a <= b, a > b, a.isdisjoint(b), a == b)
                    case m if m < 24: a.discard(key(n))
                    case m if m < 45: a.add(key(n))
                    case _: b.add(key(n))
                if step % 10 == 0:
                    print(a, b)
    """)


def test_written_sets(same):
    same("""
        x = 64
        print({1, 8, 64, 16, 24}, {x, 8, 16}, {n * 8 for n in range(9)}, {*"ab", 1}, frozenset([x]))
        for each in {100, 8, 16, 1}:
            print(each, each in {8, 9})
        print({frozenset((1, 2)): 1}[frozenset([2, 1])], set(), {1: 2}.keys() & {1, 5})
    """)


@pytest.mark.parametrize(
    "statement",
    ["d[(1, 'x')]", "del d['b']", "d.pop(Vec2())", "{}.popitem()", "s.remove(2)", "set().pop()"]
    + ["for k in d: d[k + 'x'] = 1", "for k in s: s.add(k + 1)"],
)
def test_mistakes(same, statement):
    same(f"d, s = {{'a': 1}}, {{1}}\n{statement}", may_raise=True)
