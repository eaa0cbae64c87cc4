"""Lists, deques, tuples, sorting and heaps in compiled code."""

import pytest


def test_list_methods(same):
    same("""
        xs = [3, 1, 2]
        xs.append(5); xs.extend(range(3)); xs.extend(xs); xs += (7, 8)
        xs.insert(0, 9); xs.insert(-1, 4); xs.insert(99, 6); xs.insert(-99, 0)
        print(xs, len(xs), xs.pop(), xs.pop(0), xs.pop(-3), xs.index(2), xs.count(1), xs)
        xs.remove(2); xs.reverse(); del xs[1]; xs[-1] = 11
        print(xs, 11 in xs, 12 not in xs, xs.index(1, 3), bool(xs), not [], xs.copy() == xs)
        alias = xs
        alias *= 2
        print(xs is alias, xs is xs[:], len(xs), [0] * 3, 2 * ["a"], [1] * -1, [1] + [2.5, None])
        xs.clear()
        print(alias, [1, 2] < [1, 3], [1] < [1, 0], [2] >= [1, 9], [1] == (1,), [[1]] != [[1]])
    """)


def test_every_slice(same):
    same("""
        bounds = [None, -7, -3, -1, 0, 1, 2, 5, 9]
        for a in bounds:
            for b in bounds:
                for step in (None, 1, 2, -1, -3):
                    xs, ys, zs = list("abcde"), list("abcde"), list("abcde")
                    del ys[a:b:step]
                    try:
                        zs[a:b:step] = ["x", "yy"]
                    except ValueError as error:
                        print(error)
                    print(xs[a:b:step], ys, zs, "abcde"[a:b:step], (1, 2, 3)[a:b:step])
                    print(list(range(10, 25, 3)[a:b:step]))
    """)


def test_lists_hold_anything(same):
    same("""
        class Kind(enum.Enum):
            A = 1
            B = "b"

        def run():
            grid = [[0] * 3 for _ in range(2)]
            grid[0][1] = 2.5
            shared = [[]] * 2
            shared[0].append(Vec2(1, 2))
            mixed = [1, "two", 3.0, None, (4, "x"), [5], {"k": Kind.B}, Entity(7), True, -0.0]
            print(grid, shared, mixed)
            for each in mixed:
                print(type(each).__name__, isinstance(each, (int, float)) and each + 1)
            itself = []
            itself.append(itself)
            print(len(itself[0][0]))
    """)


def test_a_list_may_change_under_its_loop(same):
    same("""
        xs = [1, 2, 3, 4, 5, 6]
        for x in xs:
            if x % 2 == 0:
                xs.remove(x)
            if x == 1:
                xs.append(8)
            print(x)
        for at, (x, y) in enumerate(zip(xs, reversed(xs)), 1):
            print(at, x, y, xs.pop())
    """)


def test_unpacking(same):
    same("""
        def three(a, b, c): return a + b * c

        def run():
            xs = [1, 2, 3, 4]
            first, *rest = xs
            *most, last = (1, "a", 2.0)
            a, *middle, (b, c) = [(0, 0), (1, 1), (2, 3)]
            x, y = map(int, "3,4".split(","))
            print(first, rest, most, last, a, middle, b, c, x, y, [*xs, 0, *"ab"], (*rest, 1))
            print(three(*rest), three(1, *xs[:2]), Vec2(*xs[2:]), *xs)
            print(list(zip(*[(1, "a"), (2, "b")])), max(*xs), min(*xs, 0))
            xs[0], xs[3] = xs[3], xs[0]
            for n in range(4):
                try:
                    p, q = xs[:n]
                    u, v, *w = xs[:n]
                except ValueError as error:
                    print(error)
            path = ()
            for n in range(20):
                path += (n,)
            print(path, path[3:5], hash(path), path[:2] == (0, 1), tuple(xs) < (5,))
    """)


def test_deques(same):
    same("""
        generator = 1
        for limit in (None, 0, 3, 40):
            d = deque([1, 2], maxlen=limit)
            for n in range(300):
                generator = (generator * 1103515245 + 12345) % 2**31
                match generator >> 16 & 7:
                    case 0 | 1: d.append(str(n))
                    case 2 | 3: d.appendleft(n)
                    case 4 if d: d.pop()
                    case 5 if d: d.popleft()
                    case 6: d.rotate(n % 7 - 3)
                    case 7: d.extendleft((n, -n))
            print(d, d.maxlen, list(reversed(d)), d.copy() == d, d[-1] if d else None)
        try:
            for each in d:
                d.append(each)
        except RuntimeError as error:
            print(error)
    """)


def test_sorting_is_stable(same):
    same("""
        for count in (0, 1, 2, 7, 8, 9, 16, 17, 100, 333):
            rows = [((n * 7919) % 13, f"r{n}", n * 0.5 % 3) for n in range(count)]
            print(sorted(rows), sorted(rows, key=lambda row: row[0], reverse=True))
            rows.sort(key=operator.itemgetter(2, 0))
            print(rows, heapq.nsmallest(3, rows), heapq.nlargest(2, rows, key=lambda r: r[0]))
            print(min(rows, key=lambda r: r[0], default=None), max(rows, default=0))
        print(sorted("Hello", key=str.lower), sorted({3: 1, 1: 2}), sorted([2, 1.5, True]))
    """)


def test_heaps_and_bisection(same):
    same("""
        heap = [(n * 37 % 11, n) for n in range(20)]
        heapq.heapify(heap)
        line = []
        for n in range(30):
            heapq.heappush(heap, (n * 5 % 7, -n))
            if n % 3 == 0:
                print(heapq.heappop(heap), heapq.heapreplace(heap, (n, n)), heap)
            print(heapq.heappushpop(heap, (n % 4, 0)))
            bisect.insort(line, n * 3 % 5)
            print(line, bisect.bisect(line, 2), bisect.bisect_left(line, 2, key=abs))
    """)


def test_items_without_an_order_fail_only_in_a_tie(same):
    lines = same("""
        @dataclass
        class Unit:
            name: str

        def run():
            print(sorted([(2, Unit("a")), (1, Unit("b"))]))
            try:
                sorted([(1, Unit("a")), (1, Unit("b"))])
            except TypeError:
                print("tie")
    """)
    assert lines[-1] == "tie"


@pytest.mark.parametrize(
    "statement",
    ["xs[2]", "xs[-3] = 0", "del xs[2]", "[].pop()", "xs.pop(5)", "xs.remove(9)", "xs.index(9)"]
    + ["deque().popleft()", "heapq.heappop([])", "min([])", "xs[::0]", "next(iter([]))"],
)
def test_mistakes(same, statement):
    same(f"xs = [1, 2]\n{statement}", may_raise=True)
