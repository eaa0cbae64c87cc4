"""What a system reads from its module: enums, tables, dicts and objects."""


def test_enums(agree, small_rows):
    definitions = """
        class Team(enum.Enum):
            RED = 1
            BLUE = 2
            ALSO_RED = 1
            NOBODY = 0

            @property
            def rival(self):
                return Team.BLUE if self is Team.RED else Team.RED

            def score(self, factor):
                return self.value * factor

        class Planet(enum.Enum):
            SMALL = (1.0, 2)
            LARGE = (9.5, 3)

            def __init__(self, mass, moons):
                self.mass, self.moons = mass, moons

        class Word(enum.StrEnum):
            YES = "yes"
            NO = "no"

        class Level(enum.IntEnum):
            NONE = 0
            LOW = 1
            HIGH = 3

        def planet(m):
            return Planet.SMALL if m > 0 else Planet.LARGE
    """
    teams = ["Team(m).value", "Team(m) is Team.ALSO_RED", "Team(m).rival == Team(n)", "len(Team)"]
    teams += ["Team(m).score(x)", "Team(m) == m", "bool(Team(m))", "Team(m).name == 'RED'"]
    teams += ["sum(team.value for team in Team)", "Team(m) in (Team.RED, Team.NOBODY)"]
    teams += ["Team['BLUE'].value", "Team(m) in Team"]
    others = ["planet(m).mass", "planet(m).value[1]", "(Word.YES if m else Word.NO) == 'yes'"]
    levels = ["Level(m) + x", "Level(m) < Level(n)", "int(Level(m))", "(5, 6, 7)[Level(m)]"]
    levels += ["bool(Level(m))", "-Level(m)", "max(Level(m), Level.LOW).value", "Level(m) == n"]
    levels += ["np.ones(4)[Level(m)]", "math.sqrt(Level(m))", "(Vec2(x, y) * Level(m)).x"]
    agree(teams + others + levels, small_rows, definitions)


def test_flags(agree, small_rows):
    definitions = """
        class Layer(enum.Flag):
            WALL = 1
            BALL = 2
            GHOST = 8

        class Bits(enum.IntFlag):
            A = 1
            B = 4

        def layers(m):
            result = Layer(0)
            if m & 1:
                result |= Layer.WALL
            if m & 2:
                result ^= Layer.BALL | Layer.GHOST
            return result
    """
    layers = ["(layers(m) & layers(n)).value", "(~layers(m)).value", "layers(m) in layers(n)"]
    layers += ["bool(layers(m))", "layers(m) is layers(n)"]
    bits = ["int(Bits.A | Bits.B) * m", "(Bits.A if m else Bits.B) + n"]
    agree([*layers, *bits, "int(~(Bits.A if m else Bits.B))"], small_rows, definitions)


def test_sequences_of_any_length(agree, small_rows):
    definitions = """
        SHORT, LIST = (3, 1.5, True), [4, 5, 6]
        LONG = tuple(range(0, 120, 3))
        CURVE = [i / 7 for i in range(30)]
        MAP = [[(i * j) % 5 for i in range(20)] for j in range(20)]
        SMALL_MAP = ((1, 2), (3, 4))
        PATH = [Vec2(i, -i) for i in range(40)]
        WALLS = [i % 3 == 0 for i in range(60)]
        GRID = np.arange(12, dtype=np.int16).reshape(3, 4).T
    """
    expressions = ["SHORT[m]", "LIST[m]", "LONG[m * 11]", "CURVE[m * 7]", "MAP[m * 5][n * 5]"]
    expressions += ["SMALL_MAP[m][n]", "PATH[m * 9].y", "WALLS[m * 14]", "GRID[m, n]", "GRID[m][n]"]
    expressions += ["m in LONG", "max(CURVE)", "sum(LONG)", "len(MAP[m])", "GRID.shape[m]"]
    expressions += ["LONG[m > 0]", "sum(p.x for p in PATH)"]
    agree(expressions, small_rows, definitions, messages=False)


def test_dicts_and_sets(agree, small_rows):
    definitions = """
        Kind = enum.Enum("Kind", "SWORD BOW AXE")
        DAMAGE = {Kind.SWORD: 5, Kind.BOW: 2.5}
        STEPS = {(0, 1): Vec2(0, 1), (1, 0): Vec2(1, 0)}
        SETTINGS = {"speed": 2.0, "lives": 3, "nested": {"depth": 4}}
        SOLID = frozenset({1, 4})
    """
    expressions = ["DAMAGE[Kind(m)]", "DAMAGE.get(Kind(m), 0)", "Kind(m) in DAMAGE", "m in SOLID"]
    expressions += ["STEPS[m, n].x", "STEPS.get((m, n)) is None", "SETTINGS['lives'] + m"]
    expressions += ["SETTINGS['nested']['depth']", "sum(DAMAGE.values())", "len(DAMAGE.keys())"]
    expressions += ["sum(kind.value * value for kind, value in DAMAGE.items())"]
    agree(expressions, small_rows, definitions)


def test_objects_and_classes(agree, small_rows):
    definitions = """
        class Weapon(typing.NamedTuple):
            damage: int
            reach: float

            def power(self, factor):
                return self.damage * factor

        @dataclasses.dataclass(frozen=True)
        class Settings:
            gravity: Vec2 = Vec2(0, -9.8)
            weapon: Weapon = Weapon(1, 2.0)

            @property
            def fall(self):
                return -self.gravity.y

        class Rules:
            LIMIT = 3

            @classmethod
            def over(cls, m):
                return m > cls.LIMIT

        class Stats(Component):
            speed: f32 = 0.1

        WEAPONS = [Weapon(3, 1.5), Weapon(7, 0.5)]
        SETTINGS, BASE = Settings(), Stats(0.3)

        def product(weapon):
            damage, reach = weapon
            return damage * reach
    """
    expressions = ["WEAPONS[m].reach", "WEAPONS[m].power(x)", "product(WEAPONS[m])"]
    expressions += ["SETTINGS.weapon[m]", "SETTINGS.fall * x", "Rules.over(m)", "BASE.speed"]
    expressions += ["WEAPONS[m] == WEAPONS[n]", "Stats(x) == BASE"]
    expressions += ["math.tau * np.pi"]
    agree(expressions, small_rows, definitions, messages=False)
