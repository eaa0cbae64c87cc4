"""The elements of arrays are NumPy's scalars, with NumPy's rules."""

import pytest

from covey import World

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"]
SYMBOLS = ["+", "-", "*", "/", "//", "%", "**", "<", "=="]
DEFINITIONS = """
    def stored(dtype, value):
        array = np.zeros(1, dtype)
        array[0] = value
        return array[0]
"""


def scalar(dtype, real, whole):
    if dtype == "bool":
        return f"np.bool({whole} & 1)"
    return f"np.{dtype}(np.int64({whole}))" if dtype in INTEGERS else f"np.{dtype}({real})"


@pytest.mark.parametrize("dtype", ["float32", "float64", "int8", "int64", "uint32"])
def test_operators_keep_the_dtype(agree, rows, dtype):
    a, b = scalar(dtype, "x", "m"), scalar(dtype, "y", "n")
    symbols = SYMBOLS + (["&", "|", "^", "<<", ">>"] if dtype in INTEGERS else [])
    pairs = [(a, b), (a, "n"), ("y", a)]
    expressions = [
        f"{left} {symbol} {right}"
        for left, right in pairs
        for symbol in (SYMBOLS if left == "y" else symbols)
        if (left, symbol) != ("y", "**") or dtype not in INTEGERS
    ]
    calls = [f"{name}({a})" for name in ("-", "abs", "int", "float", "round", "math.floor")]
    agree(expressions + calls, rows[::7], messages=False)


def test_a_float_to_the_power_of_an_integer_element_is_the_c_librarys(load):
    """NumPy itself takes its array routine here, whose last bit depends on the CPU."""
    module = load(
        """
        import numpy as np
        from covey import ResMut, Resource, compiled

        class Power(Resource):
            base: float = 6.853484068764633

        @compiled
        def raise_it(power: ResMut[Power]):
            power.base = power.base ** np.int8(-7)
        """
    )
    world = World()
    world.insert_resource(module.Power())
    world.run_system(module.raise_it)
    assert world.resource(module.Power).base == 6.853484068764633**-7


def test_dtypes_promote(agree, rows):
    pairs = [("int8", "uint8"), ("uint32", "int32"), ("int16", "float32"), ("int32", "float32")]
    pairs += [("float32", "float64"), ("bool", "uint16"), ("int64", "float32")]
    expressions = [
        f"{scalar(first, 'x', 'm')} {symbol} {scalar(second, 'y', 'n')}"
        for first, second in pairs
        for symbol in ("*", "/", "//", "<=")
    ]
    agree(expressions, rows[::7], messages=False)


def test_bools_are_logical(agree, small_rows):
    a, b = scalar("bool", "x", "m"), scalar("bool", "y", "n")
    expressions = [f"{a} {symbol} {b}" for symbol in ("+", "*", "/", "//", "&", "^", "<", "<<")]
    agree([*expressions, f"~{a}", f"not {a}", f"{a} + n", f"{a} * y", f"{a} is True"], small_rows)


@pytest.mark.parametrize("dtype", ["bool", "float32", "int8", "int64", "uint8", "uint32"])
def test_a_store_converts_or_raises(agree, rows, dtype):
    values = ["x", "m", "m > 0", "np.int64(m)", "np.float32(m % 99 / 2)", "np.float64(n % 9)"]
    expressions = [f"stored(np.{dtype}, {each})" for each in values]
    expressions += [f"np.{dtype}({each})" for each in values]
    expressions += [f"np.full(1, {each}, np.{dtype})[0]" for each in ("m", "n % 99 / 2")]
    agree([*expressions, f"np.array((m, 1), np.{dtype})[0]"], rows[::7], DEFINITIONS, False)
