"""Operators, built-in functions and `math` give CPython's bits, types and exceptions."""

import math

ARITHMETIC = ["+", "-", "*", "/", "//", "%"]
COMPARISONS = ["<", "<=", "==", "!=", ">", ">="]
OF_ONE_FLOAT = """
    acos acosh asin asinh atan atanh cbrt ceil cos cosh degrees erf erfc exp exp2 expm1 fabs floor
    isfinite isinf isnan log log10 log1p log2 radians sin sinh sqrt tan tanh trunc
"""


def test_operators_on_floats(agree, rows):
    binary = [f"x {symbol} y" for symbol in (*ARITHMETIC, *COMPARISONS)]
    agree([*binary, "-x", "+x", "not x", "x and y", "x or y", "x < y < 2.0", "x * y + x"], rows)


def test_operators_on_ints(agree, rows):
    binary = [f"m {symbol} n" for symbol in (*ARITHMETIC, *COMPARISONS, "&", "|", "^", ">>")]
    agree([*binary, "m << min(n, 200)", "-m", "+m", "~m", "not m", "m and n", "m or n"], rows)


def test_ints_and_floats_mix_and_compare_exactly(agree, rows):
    symbols = (*ARITHMETIC, *COMPARISONS)
    agree([f"{a} {symbol} {b}" for symbol in symbols for a, b in ("xm", "nx")], rows)


def test_bools_are_ints(agree, small_rows):
    symbols = (*ARITHMETIC, "&", "|", "^", "<<", ">>", "**", "<", "==")
    binary = [f"(m > 0) {symbol} {other}" for symbol in symbols for other in ("(n > 0)", "n")]
    agree([*binary, "-(m > 0)", "abs(m > 0)", "(m > 0) * x", "round(m > 0)"], small_rows)


def test_constants_beyond_64_bits_compare_and_mask(agree, rows):
    comparisons = ["m < 2**63", "m == 2**64 - 1", "m > -(2**70)", "x < 2**64 + 1", "x >= 2**63"]
    comparisons += ["x == 2**63 + 1", "2**63 - 1 < x", "x < 10**400", "x > 10**305"]
    agree([*comparisons, "m & 2**64 - 1", "m % 2**63", "x / 2**64", "x * 10**305"], rows)


def test_powers(agree, rows):
    constant = [f"x ** {exponent}" for exponent in (2, 2.0, 3, 0.5, -1, 0, -2.5)]
    whole = ["m ** max(min(n, 70), -70)", "m ** 2", "m ** -1", "2 ** (n % 9 - 4)"]
    agree(["x ** y", "x ** n", "m ** y", "pow(x, y)", "2 ** x", *constant, *whole], rows)


def test_conversions(agree, rows):
    names = ("int", "float", "bool", "abs", "round")
    calls = [f"{name}({value})" for name in names for value in "xm"]
    agree([*calls, "int()", "float()", "bool()", "float('-inf')", "x.is_integer()"], rows)


def test_rounding_to_digits(agree, rows):
    agree([*(f"round(x, {n})" for n in (0, 1, 2, 3, 6, 15, 22, None)), "round(m, 2)"], rows)


def test_divmod(agree, rows):
    fitting = [row for row in rows if row[2:] != (-(2**63), -1)]
    agree([f"divmod({a}, {b})[{at}]" for a, b in ("xy", "mn", "xn") for at in (0, 1)], fitting)


def test_constant_divisors(agree, rows):
    divisors = (1, 16, 16.0, 2**30, 3, -4, 0.5)
    agree([f"{a} {sign} {b}" for a in "xm" for sign in ("//", "%") for b in divisors], rows)


def test_min_and_max_keep_the_first_of_equals(agree, rows):
    arguments = ["x, y", "m, n", "x, 0.0, y", "(x, y)", "[m, n, 3]", "m > 0, n"]
    agree([f"{name}({each})" for name in ("min", "max") for each in arguments], rows)


def test_sum_adds_as_this_python_does(agree, rows):
    floats = ["sum((x, y, 0.1, -x))", "sum([x, 1e100, y, -1e100], 1.0)", "sum((x,))"]
    mixed = ["sum((m % 9, x, n % 9, y, -x))", "sum((m, n, True))", "sum(())"]
    agree([*floats, *mixed, "sum(range(n % 9), m)", "sum(Vec3(x, y, -x))"], rows)


def test_math_of_one_number(agree, rows):
    few = rows[:2025:44] + rows[2025:]
    agree([f"math.{name}(x)" for name in OF_ONE_FLOAT.split()], few)


def test_math_takes_ints(agree, rows):
    names = ("floor", "ceil", "trunc", "sqrt", "log", "log2", "log10", "sin", "isqrt", "fabs")
    agree([*(f"math.{name}(m)" for name in names), "math.gcd(m, n)"], rows[::3])


def test_math_of_two_numbers(agree, rows):
    names = ("atan2", "copysign", "fmod", "log", "pow", "remainder", "isclose")
    parts = [f"math.{name}(x)[{at}]" for name in ("frexp", "modf") for at in (0, 1)]
    close = "math.isclose(x, y, rel_tol=0.5, abs_tol=m)"
    agree([*(f"math.{name}(x, y)" for name in names), *parts, close, "math.ldexp(x, n)"], rows)


def test_hypot_rounds_as_cpython_and_not_as_libm(agree, rows):
    alike = [(x, x * math.sin(m), m, n) for x, _, m, n in rows if math.isfinite(x)]
    lengths = ["x, y", "x, y, x * 0.3", "x", "m, n", ""]
    distances = ["math.dist((x, y), (y, m))", "math.dist(Vec2(x, y), Vec2())"]
    agree([*(f"math.hypot({each})" for each in lengths), *distances], rows + alike)


def test_vectors_rotations_and_colours(agree, rows):
    flat = ["{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} / {b}", "-{a}", "{a} * m", "y * {a}"]
    flat += ["{a} / n", "{a}.normalize()", "{a}.rotate(y)", "{a}.lerp({b}, 0.25)"]
    flat += ["{a}.clamp_length(1, 5)", "Vec2.from_angle(x)"]
    others = ["{a}.angle()", "{a}.distance({b})", "{a} == {b}", "bool({a})", "len({a})"]
    others += ["Vec3(x, y, m).cross(Vec3(z=y)).y", "Color(x, y).with_alpha(n).a"]
    others += ["(Quat.from_rotation_z(x) * Vec3(y, 1)).y", "Quat(x, y).slerp(Quat(), 0.3).w"]
    others += ["(Quat.from_axis_angle(Vec3(x, y), 1.0) * Quat(y)).x", "{a}[n % 7 - 3]"]
    expressions = [f"({each}).y" for each in flat] + others
    agree([each.format(a="Vec2(x, y)", b="Vec2(n, x)") for each in expressions], rows[::3])
