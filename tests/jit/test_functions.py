"""Closures, recursion, generators, exceptions and patterns in compiled code."""

import pytest

from covey import App, Update, compiled


def test_closures(same):
    same("""
        def counter(step):
            count = 0
            def bump(times=1):
                nonlocal count
                count += step * times
                return count
            return bump

        ACTIONS = {"double": lambda x: x * 2, "name": str}

        def run():
            a, b = counter(1), counter(0.5)
            print(a(), a(times=3), b(), a())
            late = [lambda: n for n in range(3)]
            early = [lambda n=n: n for n in range(3)]
            print([f() for f in late], [f() for f in early])
            scale = 2
            def scaled(x): return x * scale
            scale = 3
            print(list(map(scaled, filter(None, [0, 1, 2]))), [f(4) for f in ACTIONS.values()])
            found = []
            add = found.append
            add(functools.partial(max, 3)(1))
            print(found, (lambda *rest: len(rest))(1, 2), [y for x in range(3) if (y := x * 2)], y)
    """)


def test_recursion(same):
    same("""
        def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
        def is_even(n): return n == 0 or is_odd(n - 1)
        def is_odd(n): return n != 0 and is_even(n - 1)
        def subsets(items):
            if not items:
                return [[]]
            rest = subsets(items[1:])
            return rest + [[items[0], *each] for each in rest]
        def flat(tree):
            for each in tree:
                if isinstance(each, list):
                    yield from flat(each)
                else:
                    yield each

        def run():
            seen = set()
            def fill(x, y):
                if (x, y) in seen or not (0 <= x < 4 and 0 <= y < 3):
                    return 0
                seen.add((x, y))
                return 1 + sum(fill(x + dx, y + dy) for dx, dy in ((1, 0), (0, 1), (-1, 0)))
            print(fib(15), is_even(31), subsets([1, 2, 3]), fill(1, 0), seen)
            print(list(flat([1, [2, ["x", []]], 4.5])))
    """)


def test_an_endless_recursion_raises(load):
    module = load("""
        def down(n): return down(n + 1) + 1

        def run():
            try:
                down(0)
            except Exception:
                pass
    """)
    with pytest.raises(RecursionError):
        App().add_systems(Update, compiled(module.run)).update()


def test_generators(same):
    same("""
        def around(x, y):
            for dx in (-1, 0, 1):
                for dy in range(-1, 2):
                    if dx or dy:
                        yield x + dx, y + dy
            print("done")

        def names():
            kept = []
            while True:
                kept.append(f"n{len(kept)}")
                yield ",".join(kept)

        def run():
            print(list(around(0, 0)), (1, 0) in around(0, 0))
            source = names()
            print(next(source), next(source), list(zip(range(2), source)), next(source))
            squares = (n * n for n in range(5))
            print(next(squares), sum(squares), next(squares, "empty"))
            pairs = enumerate("abc")
            for first in pairs:
                break
            print(first, list(pairs), dict(zip("ab", around(1, 1))), any(c > "b" for c in "abc"))
            items = iter([1, 2, 3, 4, 5])
            print(list(zip(items, items)), list(map(pow, [2, 3], (3, 2))))
    """)


def test_exceptions(same):
    same(
        """
        class Empty(LookupError):
            pass

        def take(bag, n):
            try:
                if n == 0:
                    raise Empty(f"no {n:02} in {bag}")
                if n == 1:
                    return bag[9]
                return {2: 1}[n] / (n - 2)
            except ZeroDivisionError:
                return "zero"
            finally:
                print("leaving", n)

        def run():
            for n in range(6):
                bag = [f"item {n}"]
                try:
                    try:
                        if n == 4:
                            continue
                        print(take(bag, n) if n < 5 else math.sqrt(-n))
                    except (Empty, KeyError) as error:
                        print("lookup", error, isinstance(error, Empty), bag)
                    except IndexError:
                        try:
                            int("x")
                        except ValueError:
                            pass
                        raise
                    else:
                        print("else")
                    finally:
                        bag.append("end")
                except LookupError as error:
                    print(f"outer {error}: {n}", "is " + str(error), bag)
        """,
        may_raise=True,
    )


def test_classes(same):
    same("""
        @dataclass(order=True)
        class Task:
            priority: float
            name: str = dataclasses.field(default="task", compare=False)
            tags: list = dataclasses.field(default_factory=list, repr=False)

        @dataclass(frozen=True, slots=True)
        class Cell:
            x: int
            y: int = 0
            def __add__(self, other): return Cell(self.x + other.x, self.y + other.y)

        class Point(NamedTuple):
            x: int
            y: int = 5
            @property
            def size(self): return self.x + self.y

        class Shape:
            sides = 0
            def __init__(self, name):
                self.name, self.next = name, None
            def describe(self): return f"{self.name} has {self.sides}"
            def __str__(self): return self.describe()

        class Square(Shape):
            sides = 4
            def __init__(self, size):
                super().__init__("square")
                self.size = size
            def describe(self): return super().describe() + f" of {self.size}"
            @classmethod
            def unit(cls): return cls(1)

        def run():
            tasks = [Task(2), Task(1, "first"), Task(priority=1.5)]
            tasks[0].tags.append("x")
            tasks[0].priority -= 5
            print(sorted(tasks), tasks[1] == Task(1), tasks[0].tags, tasks[1].tags)
            print(dataclasses.replace(tasks[1], name="copy"), copy.copy(tasks[0]) is tasks[0])
            cells = {Cell(n % 2) + Cell(0, n % 3) for n in range(9)}
            print(cells, Cell(1, 2) in cells, hash(Cell(1)))
            p = Point(1)
            x, y = p._replace(x=2)
            print(p, p.size, p[1], x, p == (1, 5), {p: 1}[1, 5], namedtuple is None)
            shapes = [Shape("dot"), Square(2.5), Square.unit()]
            shapes[0].next, shapes[1].next = shapes[1], shapes[0]
            for shape in shapes:
                print(shape, getattr(shape, "size", None), shape.next is shapes[0], shape in shapes)
            try:
                Cell(1).x = 2
            except AttributeError as error:
                print(error)
    """)


def test_patterns(same):
    same("""
        @dataclass
        class Move:
            dx: int
            dy: int

        @dataclass
        class Say:
            text: str

        def describe(thing):
            match thing:
                case Move(0, 0): return "still"
                case Move(dx, dy=0) | Move(0, dx): return f"straight {dx}"
                case Say(text="hi" | "ho" as word): return word
                case Vec2(x, y) if x > y: return "right"
                case [first, *rest]: return f"{first} then {rest}"
                case {"kind": "door", "open": state}: return f"door {state}"
                case int(n) | float(n): return n * 2
                case str() | None: return "text or none"
                case _: return "other"

        def run():
            things = [Move(0, 0), Move(2, 0), Move(0, 3), Move(1, 1), Say("ho"), Say("no"), None]
            things += [[1, 2], (3,), [], {"kind": "door", "open": True}, {}, 4, 1.5, "s"]
            things += [Vec2(2, 1)]
            for thing in things:
                print(describe(thing))
    """)


def test_an_int_or_a_float_stays_what_it_is(same):
    same("""
        for x in (-0.0, -2.5, 0.0, 3.0, 2.0**53, math.inf):
            total = 0
            if x > 0:
                total += x
            big = 2**53 + 1 if x < 1 else x
            print(total, -total, max(0, x), min(x, 0), max(0, x) * -1, big + 2, big == 2.0**53)
            print(sum([]), sum([1, x]), big // 2 if x < 9 else 0, [0, 0.5][x > 0] * 3)
    """)


def test_hashes_and_generators_are_exact(same):
    same("""
        MASK = (1 << 64) - 1

        def rotl(x, k): return ((x << k) | (x >> (64 - k))) & MASK

        def splitmix(state):
            z = state = (state + 0x9E3779B97F4A7C15) & MASK
            z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & MASK
            z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & MASK
            return state, z ^ (z >> 31)

        def noise(x, y):
            n = x + y * 57
            n = (n << 13) ^ n
            return 1.0 - ((n * (n * n * 15731 + 789221) + 1376312589) & 0x7FFFFFFF) / 1073741824.0

        def run():
            state, fnv, lehmer, pcg, words = 1, 0xCBF29CE484222325, 3, 42, []
            for n in range(40):
                state, z = splitmix(state)
                fnv ^= n
                fnv *= 0x100000001B3
                fnv &= MASK
                lehmer = lehmer * 6364136223846793005 % (2**63 - 25)
                pcg = (pcg * 0x2360ED051FC65DA44385DF649FCCF645 + 1) % 2**128
                words.append(rotl(z, n))
                print(z, z / 2**64, (z >> 11) * 2.0**-53, z % 100, fnv, lehmer, pcg >> 64, float(z))
                print(noise(n * 100003, -n), pow(n, 10**12, 2**61 - 1), (n * 73856093 ^ ~n) % 1024)
            print(words, max(words), len(set(words)))
    """)


@pytest.mark.parametrize("expression", ["n * n", "n + n", "-n - n - 1", "n << 2", "3 ** (n % 99)"])
def test_no_handler_hides_an_overflow(load, expression):
    module = load(f"""
        def run():
            for n in [2**62 + 90]:
                try:
                    print({expression})
                except Exception:
                    pass
    """)
    with pytest.raises(OverflowError, match="64 bits"):
        App().add_systems(Update, compiled(module.run)).update()


def test_assignment_expressions(same):
    same("""
        def half(n): return None if n % 2 else [n // 2]

        def run():
            x, slots = 1, [0, 0, 0]
            print(x + (x := 5) + x, [x, (x := 2), x])
            slots[(x := 0)] = x
            for n in range(3):
                if (found := half(n)) is None:
                    continue
                print(found + slots, found[0] or (found := 7), found)
    """)
