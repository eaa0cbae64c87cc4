"""Ways to run the same code compiled and interpreted, and to compare what comes out."""

import contextlib
import importlib.util
import io
import itertools
import math
import random
import struct
import sys
import textwrap
import warnings

import numpy as np
import pytest

from covey import App, CompileError, Update, compiled

_numbers = itertools.count()


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Import source text from a file of its own."""

    def load(*pieces):
        name = f"written_{next(_numbers)}"
        path = tmp_path / f"{name}.py"
        path.write_text("\n".join(map(textwrap.dedent, pieces)), encoding="utf-8")
        spec = importlib.util.spec_from_file_location(name, path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, name, module)
        spec.loader.exec_module(module)
        return module

    return load


def failure_of(action):
    try:
        action()
    except Exception as error:
        return error
    return None


@pytest.fixture
def both_ways():
    """Run systems in two apps, which must agree after each frame. Returns the compiled world.

    `set_up` takes the app. With `may_raise`, both must raise the same class of exception.
    """

    def run(systems, set_up, frames=1, may_raise=False):
        apps = App(), App()
        for app, prepare in zip(apps, (lambda system: system, compiled), strict=True):
            set_up(app)
            for system in systems if isinstance(systems, list) else [systems]:
                app.add_systems(Update, prepare(system))
        for frame in range(frames):
            errors = [failure_of(lambda app=app: app.update(1 / 64)) for app in apps]
            if type(errors[0]) is not type(errors[1]) or (errors[0] and not may_raise):
                raise errors[1] or errors[0]
            assert apps[0].world.checksum() == apps[1].world.checksum(), f"frame {frame}"
        return apps[1].world

    return run


EVALUATOR = """
import copy, dataclasses, enum, math, operator, typing
import numpy as np
from covey import *

TYPES = (
    bool, int, float, np.bool, np.float32, np.float64,
    np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32,
)
CODES = {cls: code for code, cls in enumerate(TYPES)}

class Job(Resource):
    floats: Array[np.float64]
    ints: Array[np.int64]
    real: Array[np.float64]
    whole: Array[np.int64]
    types: Array[np.int64]
    operation: int = 0
    row: int = 0

def keep(job, value):
    job.types[job.row] = CODES[type(value)]
    if isinstance(value, (float, np.floating)):
        job.real[job.row] = value
    else:
        job.whole[job.row] = int(value)
"""
LOOP = """
@compiled
def evaluate(job: ResMut[Job]):
    while job.row < len(job.real):
        x, y = float(job.floats[job.row, 0]), float(job.floats[job.row, 1])
        m, n = int(job.ints[job.row, 0]), int(job.ints[job.row, 1])
"""


def _outcome(value, messages):
    if isinstance(value, Exception):
        return type(value), str(value) if messages else ""
    if isinstance(value, complex):
        return ValueError, "complex"
    if isinstance(value, (float, np.floating)):
        return type(value), float(value).hex()
    return type(value), int(value)


def _is_past_64_bits(value):
    return type(value) is int and not -(2**63) <= value < 2**63


def _interpreted(function, row):
    try:
        return function(*row)
    except Exception as error:
        return ValueError("complex") if "complex" in str(error) else error


def _compiled(app, job, types, operation):
    job.operation, job.row, errors = operation, 0, {}
    job.types[:] = -1
    while error := failure_of(app.update):
        if "Cannot compile" in str(error) or job.row >= len(job.real):
            raise error
        errors[job.row] = ValueError("complex") if "complex" in str(error) else error
        job.row += 1
    columns = zip(job.types.tolist(), job.real.tolist(), job.whole.tolist(), strict=True)
    return [
        errors.get(row) or types[code](real if "float" in types[code].__name__ else whole)
        for row, (code, real, whole) in enumerate(columns)
    ]


@pytest.fixture
def agree(load):
    """Expressions of the floats x and y and the ints m and n give Python's type, bits or error.

    They are all compiled as one system. A row is `(x, y, m, n)`.
    """

    def check(expressions, rows, definitions="", messages=True):
        cases = [f"if job.operation == {at}: keep(job, {e})" for at, e in enumerate(expressions)]
        body = textwrap.indent("\n".join([*cases, "job.row += 1"]), " " * 8)
        module = load(EVALUATOR, definitions, LOOP + body)
        floats, ints = [row[:2] for row in rows], [row[2:] for row in rows]
        outputs = [np.zeros(len(rows), dtype) for dtype in (float, int, int)]
        app = App().add_systems(Update, module.evaluate)
        app.insert_resource(module.Job(np.array(floats), np.array(ints), *outputs))
        job, differences = app.world.resource(module.Job), []
        for operation, expression in enumerate(expressions):
            function = eval(f"lambda x, y, m, n: {expression}", vars(module))
            with warnings.catch_warnings(action="ignore"):
                results = _compiled(app, job, module.TYPES, operation)
                for row, result in zip(rows, results, strict=True):
                    wanted = _interpreted(function, row)
                    if isinstance(wanted, complex):
                        wanted = ValueError("complex")
                    if _is_past_64_bits(wanted) and "64 bits" in str(result):
                        continue
                    if _outcome(result, messages) != _outcome(wanted, messages):
                        differences.append(f"{expression} of {row}: {result!r}, not {wanted!r}")
                        break
        assert not differences, "\n".join(differences)

    return check


_SIZES = [0.0, 5e-324, 1e-310, 2.2250738585072014e-308, 1e-160, 0.1, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0]
_SIZES += [255.5, 710.0, 2.0**31, 2.0**53, 2.0**63, 2.0**64, 1e39, 1e160, sys.float_info.max]
EDGE_FLOATS = [sign * size for size in (*_SIZES, math.inf) for sign in (1, -1)] + [math.nan]
_WHOLE = [1, 2, 3, 7, 63, 64, 65, 127, 128, 255, 256, 2**15, 2**16, 2**31, 2**32, 2**32 - 1]
_WHOLE += [2**53 - 1, 2**53, 2**53 + 1, 2**63 - 513, 2**63 - 1]
EDGE_INTS = [sign * size for size in _WHOLE for sign in (1, -1)] + [0, 0, -(2**63)]


def _random_row(generator):
    def real():
        return generator.choice(
            [
                generator.uniform(-1, 1),
                generator.uniform(-1000, 1000),
                float(np.float32(generator.uniform(-50, 50))),
                generator.randrange(-20_000, 20_000) / generator.choice([8, 200, 1000, 2000]),
                generator.uniform(-1, 1) * 10.0 ** generator.randrange(-22, 22),
                generator.uniform(-1, 1) * 2.0 ** generator.randrange(-1074, -1015),
                struct.unpack("d", generator.randbytes(8))[0],
            ]
        )

    def whole():
        return generator.randrange(-(2**63), 2**63) >> generator.choice([0, 5, 10, 32, 56, 60])

    m = whole()
    return float(m) if generator.random() < 0.1 else real(), real(), m, whole()


@pytest.fixture(scope="session")
def rows():
    """Each pair of edge values, and then random numbers of all sizes."""
    pairs = itertools.product(range(len(EDGE_FLOATS)), repeat=2)
    edges = [(EDGE_FLOATS[i], EDGE_FLOATS[j], EDGE_INTS[j], EDGE_INTS[i]) for i, j in pairs]
    generator = random.Random(1)
    return edges + [_random_row(generator) for _ in range(3000)]


@pytest.fixture(scope="session")
def small_rows():
    """Numbers that make indices, counts and conditions."""
    return [(m / 2, n * 0.75, m, n) for m in range(-4, 6) for n in range(-4, 6)]


SCRIPT = """
import bisect, collections, copy, dataclasses, enum, functools, heapq, itertools, logging
import math, operator, random, typing
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass
from typing import NamedTuple
import numpy as np
from covey import *
"""


def _transcript(module, prepare, frames):
    """What `run` prints and raises, and the state that it leaves."""
    random.seed(1)
    app, printed = App(), io.StringIO()
    getattr(module, "set_up", lambda app: None)(app)
    app.add_systems(Update, prepare(module.run))
    with contextlib.redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
        for frame in range(frames):
            getattr(module, "before_frame", lambda app, frame: None)(app, frame)
            error = failure_of(lambda: app.update(1 / 64))
            if isinstance(error, CompileError):
                raise error
            if error:
                print("raised", type(error).__name__, error)
    return printed.getvalue().splitlines(), app.world.checksum(), random.getstate()


@pytest.fixture
def same(load):
    """The system `run` of a script does the same compiled and interpreted. Returns its output.

    The script may have a `set_up(app)` and a `before_frame(app, frame)`. One with no `run` is the
    body of that. With None for `may_raise`, it may or may not.
    """

    def check(script, frames=1, may_raise=False):
        script = textwrap.dedent(script)
        if "def run(" not in script:
            script = "def run():\n" + textwrap.indent(script, "    ")
        module = load(SCRIPT, script)
        lines, *state = _transcript(module, lambda system: system, frames)
        raised = [line for line in lines if line.startswith("raised ")]
        assert may_raise in (None, bool(raised)), raised
        compiled_lines, *compiled_state = _transcript(module, compiled, frames)
        assert compiled_lines == lines
        assert compiled_state == state
        return lines

    return check
