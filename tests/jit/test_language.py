"""Control flow, tuples, helpers, and variables that may hold one of several types."""


def test_loops_with_break_continue_and_else(agree, small_rows):
    definitions = """
        def search(m, n):
            for i in range(m):
                for j in range(n, -3, -2):
                    if i == j:
                        break
                    if j == 1:
                        continue
                else:
                    continue
                return i * 100 + j
            else:
                return -1

        def countdown(m, n):
            while True:
                m -= 1
                if m < n:
                    break
            while n > 0:
                n -= 2
                if n == 1:
                    break
            else:
                m += 50
            return m

        def digits(items):
            total = 0
            for item in items:
                total = total * 10 + item
            return total

        def iterators(m, n):
            total = 0
            for i, (a, b) in enumerate(zip(range(m), reversed((n, 2, 3))), start=n):
                total += i * a - b
            return total

        def reassigned_counter(m):
            total = 0
            for i in range(m):
                i *= 2
                total += i
            return total + i
    """
    ranges = ["digits(range(m, n))", "digits(range(3, m, n))", "len(range(m, 9, n))"]
    ranges += ["range(m, 9)[n]", "n in range(m, 5, 2)", "y in range(m)", "(m > 0) in range(n)"]
    calls = ["search(m, n)", "countdown(m, n)", "iterators(m, n)", "reassigned_counter(m)"]
    agree(calls + ranges, small_rows, definitions)


def test_operands_are_evaluated_once_and_in_order(agree, small_rows):
    definitions = """
        class Count(Component):
            value: int = 0

            def next(self):
                self.value += 1
                return self.value

        def walrus(m, n):
            first = m + (m := n) * m
            m += (m := 3)
            return first * 100 + m + (m if (m := m + 1) > n else n)

        def effects(m, n):
            count, cells = Count(m), np.zeros(4, int)
            cells[count.next() % 4] = count.next()
            cells[count.next() % 4] += count.next()
            count.value += count.next()
            between = n < count.next() < count.next()
            m, cells[m % 4] = n, count.next()
            return cells[0] + 3 * cells[1] + 7 * cells[2] + between + count.value

        def swap(m, n):
            for _ in range(m):
                m, n = n, m
                old = n
                n += 1
            return m * 10 + n
    """
    agree(["walrus(m, n)", "effects(m, n)", "swap(m, n)"], small_rows, definitions)


def test_a_variable_may_be_none_or_unbound(agree, small_rows):
    definitions = """
        def positive(m):
            if m > 0:
                return m

        def late(m):
            if m > 0:
                value = 2.5
            return value

        def scaled(x, factor=None):
            return x if factor is None else x * factor

        def nearest(m, n):
            best = None
            for i in range(m):
                if best is None or abs(i - n) < best[0]:
                    best = (abs(i - n), Vec2(i, n))
            return best[1].x if best else -1.0

        def either(m):
            value = Vec2(m, 1) if m > 0 else m
            return value.length() if isinstance(value, Vec2) else value * 0.5
    """
    optional = ["positive(m) or n", "positive(m) == positive(n)", "positive(m) is None"]
    calls = ["late(m)", "scaled(x)", "scaled(x, positive(n))", "nearest(m, n)", "either(m)"]
    agree([*optional, *calls, "(m > 0 or n) + 1"], small_rows, definitions)
    wrong = ["positive(m) + 1", "positive(m) < n", "-positive(m)", "math.sqrt(positive(m))"]
    wrong += ["len((1, 2) if m else None)", "(Vec2() if m else 3).x", "range(positive(m))[0]"]
    wrong += ["max(positive(m), n)", "(1, 2, 3)[positive(m)]", "sum((positive(m), n))"]
    agree(wrong, small_rows, definitions, messages=False)


def test_a_variable_that_may_be_int_or_float_is_float(agree, small_rows):
    definitions = """
        def clamp(x):
            if x < 0:
                x = 0
            return x
    """
    agree(["clamp(x) + 0.0", "float(max(0, x))", "float(x if m else n)"], small_rows, definitions)


def test_tuples(agree, small_rows):
    definitions = """
        def nested(m, x):
            a, (b, c), [d] = m, (x, True), (3,)
            return a + b + c + d

        def last(*values):
            return values[-1] * len(values)
    """
    expressions = ["(m, x, True)[n]", "(m, n) < (n, x)", "(m, n) == (n, m)", "(m,) >= (m, n)"]
    expressions += ["((m, n) + (x,))[2]", "m in (n, x)", "m not in [1, 2]", "m in {1, n}"]
    expressions += ["nested(m, x)", "last(*(m, n), *Vec2(x, y))", "bool(())", "all((m, n, x))"]
    expressions += [f"last({', '.join(['m', 'n'] * 20)})", f"({', '.join(['m', 'x'] * 20)})[n]"]
    agree([*expressions, "any([m > 3, x > 9])", "type((m,)) is tuple"], small_rows, definitions)


def test_arguments_bind_as_in_python(agree, small_rows):
    definitions = """
        def mix(a, /, b=2, *rest, c=0.5, d=Vec2(1, 2)):
            return a * 1000 + b * 100 + len(rest) * 10 + c * d.y

        def apply(function, value):
            return function(value)

        def adder(amount):
            def add(value):
                return value + amount
            return add

        double, triple = lambda value: value * 2, lambda value: value * 3
        add_five = adder(5)
    """
    calls = ["mix(m)", "mix(m, c=y, b=n)", "mix(m, n, x, y, d=Vec2(y=x))", "add_five(m)"]
    calls += ["apply(abs, m)", "apply(double if m else triple, n)", "(double, triple)[m](x)"]
    agree(calls, small_rows, definitions)


def test_match(agree, small_rows):
    definitions = """
        def single(m, n):
            match m:
                case 0 | 1:
                    return 10
                case -1 if n > 0:
                    return 20
                case None:
                    return 25
                case 2 | 3 as small:
                    return small
                case other if other > n:
                    return other * 7
            return 30

        def pair(m, n):
            match (m, (n, m > n)) if m != 5 else None:
                case (0, _):
                    return 1
                case [a, (2, True)]:
                    return a
                case (a, (b, _)) if a == -b:
                    return b * 10
                case (_, _, _) | ():
                    return 2
                case _:
                    return 3
    """
    agree(["single(m, n)", "pair(m, n)"], small_rows, definitions)


def test_reductions_take_generators_and_arrays(agree, small_rows):
    definitions = """
        def squares(m):
            array = np.zeros(abs(m), np.float32)
            for i in range(len(array)):
                array[i] = (i - 1.1) ** 2
            return array
    """
    generators = ["sum(i * x for i in range(m))", "sum(1 for i in range(m) if i != n if i)"]
    generators += ["sum(i * j for i in range(m) for j in range(i, n))", "sum(m for m in range(m))"]
    generators += ["sum((Vec2(i, n) for i in range(m)), Vec2()).y", "all(6 // i for i in (m, n))"]
    generators += ["any(6 // i > 2 for i in range(m, n))", "max(x - i for i in range(m))"]
    generators += ["min((i * n for i in range(m)), default=99)", "sum(0.1 for _ in range(m + 6))"]
    generators += ["sum(max(j for j in range(i + 1)) for i in range(m))"]
    generators += ["min((abs(i - n), i) for i in range(m))[1]"]
    arrays = [f"{name}(squares(m))" for name in ("sum", "min", "max", "any", "all")]
    agree([*generators, *arrays, "x in squares(m)", "max((), default=m)"], small_rows, definitions)


def test_raising_gives_the_class_and_the_message(agree, small_rows):
    definitions = """
        class TooFar(Exception):
            pass

        def check(m, x):
            assert m != 0
            assert m != 1, f"m is {m}, {{not}} {x:>{m + 6}.2f}"
            if m == 2:
                raise TooFar
            if m == 3:
                raise KeyError((m, x))
            if m == 4:
                raise TooFar(f"at {Vec2(x, m)!r}, {np.float32(x + 0.1)!s}, {None} {x > 1}")
            if m == 5:
                raise ValueError("text", m, x)
            return m
    """
    agree(["check(m, y)"], small_rows, definitions)
