"""Random expressions over views of every dtype give NumPy's bits, or its errors."""

import ast
import os
import random
import textwrap
import warnings

import numpy as np
import pytest

SEEDS = range(*map(int, os.environ.get("COVEY_TEST_SEEDS", "0:2").split(":")))
DTYPES = ["bool", "int8", "int32", "int64", "uint8", "uint32", "float32", "float64", "float64"]
SCRIPT = """
    def filled(dtype, seed):
        generator = np.random.default_rng(seed)
        numbers = generator.normal(size=(10, 40)) * generator.choice([1, 3, 200], (10, 40))
        if "float" not in dtype:
            return numbers.astype(int).astype(dtype)
        edges = [0.0, -0.0, 0.5, -1.0, 2.0] + [np.nan, np.inf, -np.inf] * (seed % 2)
        numbers.flat[generator.integers(0, 400, 30)] = generator.choice(edges, 30)
        return numbers.astype(dtype)
"""
VIEWS = [
    "[:5, :19]",
    "[5:, 1:20]",
    "[::-2, 37::-2]",
    "[1, :19]",
    "[::2, 3:4]",
    "[2, 5]",
    "[4, 18::-1]",
]
NUMBERS = ["2", "-1", "0", "300", "0.5", "-0.0", "1.7", "True"]
SYMBOLS = ["+", "-", "*", "/", "//", "%", "**", "<", "==", ">=", "&", "^", ">>"]
FORMS = [
    *(
        f"np.{name}({{0}})"
        for name in ("abs", "sqrt", "floor", "sign", "exp", "sin", "log", "tanh")
    ),
    *(f"np.{name}({{0}}, {{1}})" for name in ("maximum", "minimum", "hypot", "arctan2", "fmod")),
    *(f"np.{name}({{0}})" for name in ("sum", "max", "mean", "std", "argmin", "any", "sort")),
    *(f"np.{name}({{0}}, 0)" for name in ("sum", "min", "mean", "prod", "argmax", "cumsum")),
    *(f"np.{name}({{0}}, -1)" for name in ("sum", "max", "var", "argsort", "roll")),
    *(f"({{0}} {symbol} {{1}})" for symbol in SYMBOLS * 2),
    *(f"({{1}} {symbol} {{0}})" for symbol in SYMBOLS),
    "added({0}, {1})",
    "masked({0})",
    "np.clip({0}, {1}, {2})",
    "np.where({0} > 1, {1}, {2})",
    "np.linalg.norm({0})",
    "np.round({0} * 1.5, 1)",
]
UPDATED = """
    def added(a, b):
        a = a.copy()
        a += a[::-1] * b
        return a

    def masked(a):
        a = a.copy()
        a[a > 1] = a.min()
        a[1:] = a[:-1]
        return a
"""


def expression(generator, depth):
    if not depth:
        return f"A{generator.randrange(len(DTYPES))}{generator.choice(VIEWS)}"
    others = [
        generator.choice(NUMBERS) if generator.random() < 0.4 else expression(generator, 0)
        for _ in range(2)
    ]
    return generator.choice(FORMS).format(expression(generator, depth - 1), *others)


def evaluated(node, names):
    return eval(ast.unparse(node), names)


def is_in_reach(text, names):
    """Whether it and its parts have types that compiled code has, and values that fit them."""
    whole = ast.parse(text, mode="eval").body
    for node in ast.walk(whole):
        if isinstance(node, ast.Call | ast.BinOp | ast.Compare):
            try:
                if isinstance(node, ast.Call) and not evaluated(node.args[0], names).ndim:
                    function = evaluated(node.func, names)
                    if not isinstance(function, np.ufunc) and function is not np.clip:
                        return False
                value = evaluated(node, names)
            except (OverflowError, ValueError):
                if node is whole and isinstance(node, ast.BinOp):
                    continue
                return False
            except (TypeError, IndexError):
                return False
            is_power = isinstance(getattr(node, "op", None), ast.Pow)
            if is_power and np.result_type(evaluated(node.left, names)) == np.bool:
                return False
            if value.dtype == np.float16 or (isinstance(value, np.ndarray) and not value.ndim):
                return False
            if value.dtype.kind in "iu" and np.abs(value.astype(float)).max(initial=0) > 2**45:
                return False
    return True


@pytest.mark.parametrize("seed", SEEDS)
def test_random_expressions(same, seed):
    generator = random.Random(seed)
    arrays = [f"A{at} = filled({dtype!r}, {seed + at})\n" for at, dtype in enumerate(DTYPES)]
    top = textwrap.dedent(SCRIPT + UPDATED) + "".join(arrays)
    exec(top, names := {"np": np})
    body = []
    with warnings.catch_warnings(action="ignore"):
        while len(body) < 30:
            if is_in_reach(text := expression(generator, generator.randint(1, 2)), names):
                body.append(f"    try: print({text!r}, ({text},))\n")
                body[-1] += "    except (OverflowError, ValueError): print('fails')\n"
    with np.printoptions(floatmode="unique", linewidth=10_000):
        same(f"{top}def run():\n{''.join(body)}")
