"""Arrays in compiled code give NumPy's results, to the bit."""

import textwrap

import numpy as np
import pytest

PRELUDE = """
import sys
np.set_printoptions(threshold=sys.maxsize, linewidth=sys.maxsize, floatmode="unique")
generator = np.random.default_rng(3)

class Tile(enum.IntEnum):
    FLOOR = 0
    WALL = 1

class Data(Resource):
    f: Array[np.float64]
    g: Array[np.float32]
    i: Array[np.int32]
    u: Array[np.uint8]
    m: Array[np.bool]
    v: Array[np.float64]
    cube: Array[np.float64]
    two: int = 2

def set_up(app):
    generator = np.random.default_rng(4)
    f, g = generator.normal(size=(2, 4, 5)) * 3
    i, u = generator.integers(-9, 9, (4, 5)), generator.integers(0, 256, (4, 5))
    v = np.array([0.0, -0.0, np.nan, -np.inf, 2.5])
    app.insert_resource(Data(f, g, i, u, i > 0, v, generator.normal(size=(3, 4, 5))))
"""
RUN = """
def run(data: ResMut[Data]):
    f, g, i, u, m, v, cube = data.f, data.g, data.i, data.u, data.m, data.v, data.cube
    two = data.two
"""


@pytest.fixture(autouse=True)
def _print_options():
    with np.printoptions():
        yield


@pytest.fixture
def shows(same):
    """Each line is an expression, or statements that end with one. It may raise."""

    def check(lines, definitions=""):
        body = []
        for line in filter(None, map(str.strip, lines.splitlines())):
            *statements, last = line.split("; ")
            body += ["try:", *(f"    {each}" for each in statements)]
            body += [f"    print({line!r}, ({last},))"]
            body += ["except (ValueError, IndexError, OverflowError, TypeError) as error:"]
            body += [f"    print({line!r}, 'fails:', error)"]
        source = PRELUDE + textwrap.dedent(definitions) + RUN
        return same(source + "".join(f"    {each}\n" for each in body))

    return check


def test_rows_and_slices_are_views(shows):
    shows("""
        f[1][2], f[-1], f[:, 1], f[1:3, ::-2], f[::-1][0][::2], cube[1, :, 2], cube[..., 0]
        x, y = cube[1, 2, :2]; x, y
        f[None].shape, f[:, None, 1].shape, f[9:].shape, len(f.T), f.size, f.ndim, f.T[1]
        row = i[1]; row[2] = 77; i[2][3] += 5; i.T[0][1] = 4; i
        [row[0] for row in f], [*i[0]], list(reversed(u[1])), 3 in i, 100 in i
        i[tuple([1, 2])], i[Tile.WALL, u[0, 0] % 2]
        f[4]
        f[0, -6]
        f[0][5]
        f[0, 0, 0]
        f[0, 0][0]
        f[:: two - 2]
        a, b = f[0]; a
        bool(f)
        bool(f[:0])
        bool(f[:1, :1]), f[:1, :1].item(), i.tolist(), g[0].tolist(), m.tolist()
    """)


def test_arithmetic_promotes_and_broadcasts(shows):
    shows("""
        f + g, g * 0.1, 1 - g, u + u, u * 2, u / 3, i // 4, i % -4, -u, ~m, abs(i), m & (u > 9)
        g * f[0, 0], i + u, u + Tile.WALL, u[0, 0] + Tile.WALL, Tile.WALL - u[0, 0], m + m, m * 2.5
        f + f[0], f[:, :1] * f[0], cube - f, f + (1, 2, 3, 4, 5), [1.5] * two + f[0, :2]
        f**2, g**two, abs(f) ** 0.5, abs(g) ** 1.7, 2**f, u**3, f // 0.3, f % 0.7, u << 3, i / 0
        u == Tile.WALL, u < 300, -1 < u, u != -two, u >= i, f > 0, v == v, m == 1, i[0] <= 0.5
        a = f + 1; b = a[:] * 2 + a; a, b, (f + 1)[::-1] + f, (v + 1)[None] * f, (i + 1) / 2
        f[0, 0] + (1, 2), i[0, 0] == [1, 2], f[0, 0].astype(int), f[0, 0].round(1)
        [0] * i[0].argmax()
        a = [1, 2]; a += v[:2]; a
        np.where(m, u, 300)
        u + 300
        i ** -two
        f + f[:, :2]
        np.sqrt(f), np.floor(g), np.sin(f), np.cos(g), np.exp(f[:, ::2]), np.arctan2(f, g)
        np.exp(f[0, 0]), np.sqrt(two), np.hypot(two, 1.5), np.sign(i), np.abs(-two), np.log(g[0, 0])
        np.tanh(f[::-1, ::-1]), np.exp(f[0, ::-1]), np.log(abs(g[0])[::-1]), np.power(2.5, f[0, 0])
        np.maximum(v, 0), np.minimum(-0.0, v), np.maximum(i, u), np.logical_and(i, 2), np.isnan(v)
        np.clip(v, 0, 1), np.clip(u, -5, 100), i.clip(0), np.clip(two, 0, 1.5), np.clip(f, i, 2)
        np.where(m, f, 0), np.where(i, 1, 0.5), np.where(m[0], u, 7), np.where(m, g, 0.1)
        np.round(f, 2), g.round(), np.round(f * 99, -two), round(f[0, 0], 3), round(g[0, 0], 1)
    """)


def test_changes_in_place_follow_the_rules_for_overlap_and_casting(shows):
    shows("""
        f *= 0.95; g += f; u -= 200; i //= 2; m ^= u > 99; f, g, u, i, m
        f[1:] += f[:-1]; g[:, ::-1] -= g; i[:4, :4] += i[:4, :4].T; f /= f[0]; f, g, i
        f[1:] = f[:-1]; u[:, ::-1] = u; i[1:3, 1:3] = 2.7; g[0] = (1, 2, 3, 4, 5); f, u, i, g
        i[:] = g; m[:2] = f[0]; cube[0] = cube[1:2]; u[1].fill(Tile.WALL); i, m, cube, u
        data.g *= 2; data.i[0] += 1; np.clip(f, 0, 1, out=f); np.add(g, 1, out=f); f, g, i
        i += 0.5; i
        u[:] = -two; u
        f[0] = f[:, 0]; f
        f[0] = f; f
        f[0] += f; f
        f += f[:2]; f
        f[:1] += f; f
    """)


def test_masks_and_arrays_of_indices(shows):
    shows("""
        f[m], f[m[:, 0]], f[:, m[0]], f[m[:, 1], 2], cube[:, m], f[f > 99], v[u[0] % 5]
        f[[0, -1]], f[i[0] % 4, u[0] % 5], f[:, [1, 1]], cube[1, :, [0, 2]], v[i % 5]
        f[np.nonzero(m)]
        f[m] = 0; u[u > 99] -= 50; g[~m] = f[~m]; i[[0, 0], [1, 1]] += 1; f, u, g, i
        f[m[:, 0]] = f[0]; i[:, [0, 1]] = i[:, [1, 0]]; v[[1, 2, 3]] = v[:3]; f, i, v
        f[m[0]]
        f[[0, 4]]
        f[[0, 1], [0, 1, 2]]
        f[m] = v[:2]; f
        f[[0, 1]] = v[:2]; f
        np.nonzero(i), np.where(v), np.argwhere(m), np.argwhere(v), np.flatnonzero(m)
        np.argwhere(f > 99)
        np.unravel_index(f.argmax(), f.shape), np.unravel_index(u[0] % 20, (4, 5))
        np.unravel_index(20, f.shape)
    """)


def test_reductions(shows):
    shows("""
        f.sum(), g.sum(0), f.sum(axis=-1), cube.sum(two), u.sum(), u.sum(1), m.sum()
        np.sum([1, two])
        u[1:3, 1:3].sum() - u[1, 1], u.sum() == 3, u.sum() / 2, u.sum() + i[0, 0], v[1:2].sum()
        f.min(), u.max(0), v.max(), v[:2].max(), v[1::-1].min(), f[:, 1:].max(), f.prod(), i.prod(1)
        m.any(), m.all(0), i.all(), np.count_nonzero(v), np.count_nonzero(m, axis=1), f[:0].sum()
        f.mean(), g.mean(1), i.mean(), m.mean(0), g.std(), i.var(0), np.argwhere(m).mean(axis=0)
        f.argmin(), u.argmax(0), v.argmax(), np.argmin(i.T), m.argmax(1), f.sum(1, keepdims=True)
        f.cumsum(), u.cumsum(0), f.max(keepdims=True), f[:0].mean(), np.array_equal(f, g)
        np.array_equal(i, i)
        f[:0].max()
        f[:0].argmin()
        f.sum(two)
    """)


def test_floats_are_added_in_numpys_order(shows):
    definitions = """
        BIG = generator.normal(size=(130, 9001))
        SMALL = BIG[:, :300].astype(np.float32)

        def sums(a):
            return a.sum(), a.sum(0)[:3].tolist(), a.sum(1)[:3].tolist(), a.mean(), a.std(), a.max()

        def products(a):
            norms = np.linalg.norm(a), np.linalg.norm(a[:, 0]), np.linalg.norm(a, axis=1)[0]
            dots = np.dot(a[0], a[-1][::-1]), a[:, 0].dot(a[:, -1]), a[0] @ a[-1][::-1]
            return norms, dots, (a @ a[0])[0], (a @ a.T)[0, -1], (a[:, 0] @ a)[0]

        SIZES = [(1, 7), (3, 3), (2, 4097), (3, 9000), (100, 100), (130, 1), (130, 9001), (9, 129)]
    """
    shows(
        """
        [sums(BIG[:h, :w]) for h, w in SIZES]
        [sums(SMALL[:h, :w][::-1, ::two]) for h, w in SIZES]
        [products(BIG[:h, :w]) for h, w in SIZES]
        [products(SMALL[:h, :w][::-1, ::two]) for h, w in SIZES]
        np.linalg.norm((3, two)), np.dot(v[1:2], v[4:]), i @ i.T, np.dot(i, u[0]), np.outer(v, i[0])
        f @ f
        np.dot(v, v[1:])
    """,
        definitions,
    )


def test_sorting_and_counting(shows):
    shows("""
        np.sort(f[0]), np.sort(v[1:]), np.sort(v, kind="stable"), i[0].argsort(kind="stable")
        u[:, 1].sort(); u, np.unique(i), np.unique(u % 3, return_counts=True), np.unique(f[:0])
        np.bincount(u[0] % 4, minlength=6), np.isin(i, (1, two)), np.isin(u, [Tile.WALL, 300])
        np.unique(v[[2, 2, 4]], return_counts=True), np.argsort(v[[2, 4, 2, 3]], kind="stable")
        np.add.at(i, (u[0] % 2, 0), 1); np.add.at(g, [0, 0], f[0]); np.maximum.at(u, 1, 99); i, g, u
        np.bincount(i[1])
        np.interp(f, [-4, 0, 0, 2.5], u[0, :4]), np.interp(two, (1, 7), (0.1, 3))
        np.interp(v, [0, 1, 3], [5, np.inf, np.inf]), np.interp(v, [1], [2])
        np.interp(1, v[:2], v)
        np.sort(v), np.argsort(i, axis=0), np.sort(f.T, None), np.argsort(np.tile(i, 9).ravel())
        cube.sort(1); cube, [np.searchsorted([1, 2, 2, 5], x, "right") for x in (0, 2, np.nan)]
        np.sort(v).searchsorted(2.5), list(np.ndindex(2, two)), list(np.ndenumerate(i.T[:2]))
    """)


def test_making_arrays(shows):
    shows("""
        np.zeros(f.shape, bool), np.ones(two, dtype="int8"), np.full((2, two), Tile.WALL), np.eye(2)
        np.zeros_like(u), np.ones_like(f, int), np.full_like(i, 2.5), np.zeros(3, g.dtype)
        np.full((2, 5), v)
        np.array([[1, two], [3, 4.5]]), np.array([f[0], v]), np.array(Vec2(1, 2))
        np.array(range(3))
        np.array([(x, two) for x in range(3)]), np.array([x for x in range(two - 2)]), np.array([])
        [np.array([0.5 if x > n else 1 for x in range(3)]).tolist() for n in (0, 5)]
        np.array([True, g[0, 0]])
        np.array([[x] * two for x in range(3)], np.uint8), np.asarray(f, np.float32), np.array(i)
        np.array([[0] * x for x in range(1, 3)])
        np.zeros((two, -1))
        f.astype(int), i.astype(np.uint8), v.astype(bool), m.astype(np.float32), f.T.copy()
        np.arange(5), np.arange(two, -3, -2), np.arange(0.1, 1, 0.17)
        np.arange(4, dtype=np.float32)
        np.linspace(0, 1, 7), np.linspace(-2, two, 3, endpoint=False), np.linspace(1, 9, 1)
        np.linspace(-3, 3, 5, dtype=int)
        np.indices((2, 3)), np.ogrid[:2, -1:two], np.mgrid[:2, 1:6:2], np.meshgrid(v, i[0, :2])
    """)


def test_rearranging(shows):
    shows("""
        f.reshape(2, -1), np.reshape(i, (10, 2)), f[:, 0].reshape(-1, 1), f.T.ravel()
        f[:, 1:].reshape(-1), f.T.reshape(2, 10)
        f.ravel()[3] = 1; f[:, 0].ravel()[0] = 2; f
        f[:, 1].reshape(2, 2)[1] = 3; f.flatten()[7] = 4; f
        f.reshape(3, -1)
        f.reshape(-1, -1)
        np.roll(i, 1), np.roll(i, -two, axis=1), np.roll(u, (1, 7), (0, 1)), np.roll(v[:0], 3)
        np.flip(i), np.fliplr(u), np.flipud(u), [np.rot90(i, k).tolist() for k in range(-1, 3)]
        cube.transpose(1, 0, 2)
        np.pad(i, 1), np.pad(f, ((0, 1), (two, 0)), constant_values=0.5), np.pad(u, (1, 2), "edge")
        np.pad(i, 6, mode="wrap")
        np.pad(i, -two)
        np.concatenate([f, i]), np.stack((v, v), axis=1), np.vstack([v, f]), np.hstack([i, u])
        np.column_stack([v, v]), np.append(v, 1)
        np.concatenate([f, f.T])
        np.stack([v, v[1:]])
        np.tile(v, (2, 2)), np.repeat(i, 2, axis=1), u[0].repeat(two), np.diff(i)
        np.diff(m, axis=0)
    """)
