"""Components and arrays that compiled code makes for itself."""

import ctypes
import sys

import numpy as np
import pytest

from covey import App, Component, ResMut, Resource, Update, compiled


def test_fields_round_and_check_what_they_are_given(agree, rows):
    definitions = """
        class Mixed(Component):
            real: f32 = 0.0
            small: i8 = 0
            wide: u32 = 0
            at: Vec2 = Vec2()
            owner: Entity | None = None
            on: bool = False
    """
    expressions = ["Mixed(x).real", "Mixed(m).real", "Mixed(small=m).small", "Mixed(wide=m).wide"]
    expressions += [
        "Mixed(at=Vec2(x, m)).at.y",
        "int(Mixed(owner=m).owner)",
        "Mixed(x) == Mixed(y)",
    ]
    expressions += ["Mixed(small=m > 0).small", "Mixed(on=np.float32(x) > 0).on"]
    expressions += ["Mixed(np.int64(m)).real", "Mixed(small=np.int64(m)).small"]
    agree(expressions, rows[::5], definitions)


def test_plain_values_alias_as_objects_do(agree, small_rows):
    definitions = """
        class Gun(Component):
            shots: int = 0
            cooldown: Timer = Timer(1.0)
            reload: Timer = field(default_factory=lambda: Timer(2.0, repeating=True))
            spare: int = field(default_factory=int)
            notes: list = field(default_factory=list)

        def fire(gun):
            gun.shots += 1
            return gun

        def aliases(m, n):
            first, second = Gun(m), Gun(n)
            chosen = first if m > n else second
            fire(fire(chosen))
            twin = copy.copy(first)
            twin.shots += 100
            return first.shots * 1000 + second.shots + twin.shots

        def each_round_is_new(m):
            kept = previous = Gun()
            for i in range(m):
                previous, kept = kept, Gun(i)
            return previous.shots * 10 + kept.shots

        def timers(x, y):
            timer = Timer(abs(x))
            gun = Gun(cooldown=timer)
            inside = gun.cooldown
            inside.tick(0.5)
            timer.tick(0.25)
            gun = Gun()
            return inside.elapsed + timer.fraction + gun.reload.tick(y * 3) + gun.cooldown.elapsed
    """
    calls = ["aliases(m, n)", "each_round_is_new(m)", "timers(x, y)", "Timer(x).done"]
    agree(calls, small_rows, definitions)


def test_methods_properties_and_operators_of_components(agree, small_rows):
    definitions = """
        class Base(Component):
            value: float = 0.0

            def scaled(self, factor):
                return self.value * factor

        class Health(Base):
            MOST: typing.ClassVar[float] = 4.0

            def __post_init__(self):
                self.value = min(self.value, self.MOST)

            @property
            def fraction(self):
                return self.value / Health.MOST

            @fraction.setter
            def fraction(self, fraction):
                self.value = fraction * self.MOST

            @classmethod
            def full(cls):
                return cls(cls.MOST)

            @staticmethod
            def __halved(value):
                return value / 2

            def half(self):
                __result = self.__halved(self.value)
                return __result

            def scaled(self, factor):
                return Base.scaled(self, factor) + 1

            def __bool__(self): return self.value > 0
            def __float__(self): return self.value
            def __neg__(self): return Health(-self.value)
            def __add__(self, other): return Health(self.value + other)
            def __rsub__(self, other): return other - self.value
            def __lt__(self, other): return self.value < other.value
            def __getitem__(self, index): return self.value * index
            def __contains__(self, item): return item < self.value
            def __call__(self, extra=1): return self.value + extra

            def __imul__(self, other):
                self.value *= other
                return self

        def changed(x, y):
            health = alias = Health(x)
            health.fraction += y
            health *= 2
            health += 1
            return alias.value - health.value
    """
    expressions = ["Health(x * 9).fraction", "Health.full().value", "Health(x).half()"]
    expressions += ["not Health(x)", "float(-Health(x) + y)", "m - Health(x)", "Health(x)[n]"]
    expressions += [
        "Health(x) > Health(y)",
        "m in Health(x)",
        "Health(x)(extra=n)",
        "changed(x, y)",
    ]
    expressions += ["max(Health(x), Health(y)).value", "Base.scaled(Health(x), n)"]
    expressions += ["isinstance(Health(x), Base)", "Health(x) != Base(x)", "Health(x).scaled(n)"]
    agree(expressions, small_rows, definitions)


def test_local_arrays(agree, small_rows):
    definitions = """
        def table(m, n):
            cells = np.zeros((m, n), dtype=np.int32)
            rows, columns = cells.shape
            for i in range(rows):
                for j in range(columns):
                    cells[i, j] = i * 10 + j
            return cells

        def shared(m, x):
            first = np.array([x, m, 3])
            second = first
            second[m] += 1
            copied = first.copy()
            first[:] = 7
            a, b, c = copied
            return a + b * c + second[0]

        def like(m, n):
            cells = np.zeros((m, n), dtype=bool)
            cells.fill(n)
            return cells[-1, 0]
    """
    expressions = ["table(m, n)[-1, 1]", "table(m, n).size", "len(table(m, n))", "shared(m, x)"]
    expressions += ["np.ones(m)[n]", "np.full(2, m)[n]", "like(m, n)", "np.zeros([2, 3]).ndim"]
    agree(expressions, small_rows, definitions)


class Mark(Component):
    value: float = 0.0


class Work(Resource):
    size: int = 100_000
    fails: bool = False
    total: float = 0.0


def filled(work):
    array, mark = np.ones(work.size), Mark(work.total)
    if work.fails:
        array[work.size] = 0
    return (array, mark) if work.size else None


def allocate(work: ResMut[Work]):
    kept = np.ones(work.size)
    for _ in range(3):
        for value in np.full(work.size, kept[work.size // 2]):
            work.total += value
            break
        np.ones(work.size)
        kept, _mark = filled(work)
        work.total += max(each for each in kept)


def allocated_bytes():
    """What malloc has handed out, with glibc; elsewhere, the most that the process has held."""
    library = ctypes.CDLL(None)
    if not hasattr(library, "mallinfo2"):
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    fields = [(f"field{at}", ctypes.c_size_t) for at in range(10)]
    library.mallinfo2.restype = type("Info", (ctypes.Structure,), {"_fields_": fields})
    info = library.mallinfo2()
    return info.field4 + info.field7  # mapped, and in use in the heap


def test_local_arrays_are_freed_also_when_the_system_raises():
    app = App().insert_resource(Work()).add_systems(Update, compiled(allocate))
    app.update()
    before, work = allocated_bytes(), app.world.resource(Work)
    for _ in range(50):
        work.fails = False
        app.update()
        work.fails = True
        with pytest.raises(IndexError):
            app.update()
    assert allocated_bytes() - before < 10 * work.size * 8
