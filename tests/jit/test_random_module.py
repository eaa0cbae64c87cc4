"""The `random` module gives the interpreter's sequence, and leaves the interpreter's state."""

import copy
import random

import pytest

from covey import App, CompileError, Update, compiled


def test_numbers_of_every_distribution(same):
    same(
        """
        for n in range(1, 120):
            x = n / 10
            print(random.random(), random.uniform(-x, n), random.expovariate(x))
            print(random.gauss(n, x), random.normalvariate(x, 2), random.gauss())
            print(random.triangular(), random.triangular(0, n, x), random.triangular(n, n, n))
            print(random.lognormvariate(0, x), random.gammavariate(x, 2), random.paretovariate(x))
            print(random.betavariate(x, 2), random.weibullvariate(1, x))
            print(random.vonmisesvariate(1, x))
        """,
        frames=2,
    )


def test_integers_of_every_size(same):
    same("""
        for bits in range(64):
            n = (1 << min(bits, 61)) + bits % 3
            print(random.getrandbits(bits), random.randrange(n), random.randint(-n, n))
            print(random.randrange(-3, n, 7), random.randrange(n, -9, -bits - 1))
            print(random.getrandbits(64), random.getrandbits(100), random.randint(True, np.int8(4)))
    """)


def test_choosing_from_sequences(same):
    same("""
        class Suit(enum.Enum):
            HEARTS, SPADES, CLUBS = 1, 2, 3

        LOOT = {"gold": 5, "gem": 0.5, "nothing": 0, "key": 2}

        def run():
            for n in (1, 2, 5, 21, 22, 85, 86, 300):
                items = list(range(n))
                random.shuffle(items)
                print(items, random.choice(items), random.choice("xyz"), random.choice(list(Suit)))
                print(random.choice((1, 2.5, "three")), random.choice(range(0, n, 3)))
                for k in (0, 1, 5, 6, 21, 22):
                    print(k <= n and random.sample(items, k))
                print(random.sample(["a", "b", "c"], 3, counts=[n, 0, 2]))
                print(random.choices(items, k=3), random.choices("ab", cum_weights=(n, 2 * n)))
                print(random.choices(list(LOOT), LOOT.values(), k=4))
                print(random.choices(items, weights=[each + 1 for each in items])[0])
    """)


def test_mistakes_raise_as_in_the_interpreter(same):
    lines = same(
        """
        def run(time: Res[Time]):
            empty, case = [0][1:], time.frame % 13
            random.gauss()
            if case == 0: random.choice(empty)
            if case == 1: random.randint(3, 2)
            if case == 2: random.randrange(0)
            if case == 3: random.randrange(1, 5, 0)
            if case == 4: random.randrange(1, 5, -1)
            if case == 5: random.sample([1, 2], 3)
            if case == 6: random.sample({1, 2}, 1)
            if case == 7: random.choices([1, 2], [1])
            if case == 8: random.choices([1, 2], [0, 0])
            if case == 9: random.choices([1, 2], [1, math.inf])
            if case == 10: random.choices(empty)
            if case == 11: random.getrandbits(-1)
            if case == 12: random.expovariate(0)
        """,
        frames=13,
        may_raise=True,
    )
    assert len(lines) == 13


def test_seeds_and_generators_of_ones_own(same):
    same(
        """
        DICE = random.Random()
        roll = DICE.randint

        def set_up(app):
            DICE.seed(9)
            app.add_systems(Update, lambda: print(DICE.gauss(), random.gauss()))

        def pick(source, items):
            return source.choice(items), source.gauss(0, 1)

        def run():
            for seed in (0, 1, -5, 2**32 - 1, 2**32, 2**62 + 12345, True, 2.5, -0.1):
                own = random.Random(seed)
                print(own.random(), pick(own, "abc"), pick(DICE, "abc"), pick(random, "abc"))
                own.seed(seed)
                print(own.gauss(), roll(1, 6))
            streams = [random.Random(n) for n in range(3)]
            print([each.randrange(100) for each in streams * 2])
            random.seed(random.getrandbits(100))
            print(random.gauss())
        """,
        frames=3,
    )


def test_a_loop_that_draws_keeps_the_order_of_its_rows(same):
    same(
        """
        class Mote(Component):
            x: float = 0.0

        def set_up(app):
            app.world.spawn_batch(30_000, Mote())

        def run(motes: Query[Mut[Mote]]):
            for mote in motes:
                mote.x += random.random()
        """,
        frames=2,
    )


SYSTEM = random.SystemRandom()


def unseeded():
    random.Random().random()


def from_the_system():
    SYSTEM.choice([1, 2])


def whole_state():
    random.getstate()


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (unseeded, "only with a number"),
        (from_the_system, "cannot draw from a SystemRandom"),
        (whole_state, "cannot call getstate"),
    ],
)
def test_what_cannot_be_the_same_is_refused(system, message):
    with pytest.raises(CompileError, match=message):
        App().add_systems(Update, compiled(system)).update()


def test_choosing_among_fields_rows_and_arrays(same):
    same(
        """
        class Deck(Resource):
            cards: list[str]
            odds: Array[np.float32]

        class Foe(Component):
            health: int = 9
            place: Vec2 = Vec2(0, 0)

        def set_up(app):
            app.insert_resource(Deck(list("abcdef"), np.array([0.1, 0.7, 0.2], np.float32)))
            app.world.spawn_batch(5, Foe())

        def run(deck: ResMut[Deck], foes: Query[tuple[Entity, Mut[Foe]]]):
            random.shuffle(deck.cards)
            print(random.sample(deck.cards, k=2), random.choices(range(3), deck.odds, k=5))
            print(random.choice(deck.odds), random.uniform(0, deck.odds[1]))
            entity, foe = random.choice(list(foes))
            foe.health -= random.randint(1, 3)
            foe.place = random.uniform(foe.place, Vec2(3, 4))
            print(entity, sorted(deck.cards, key=lambda _: random.random()))
        """,
        frames=3,
    )


def test_a_clone_draws_from_the_same_generator(capsys):
    def roll():
        print(random.gauss())

    random.seed(4)
    expected = [str(random.gauss()) for _ in range(3)]
    random.seed(4)
    app = App().add_systems(Update, compiled(roll))
    app.update()
    copy.deepcopy(app).update()
    app.update()
    assert capsys.readouterr().out.split() == expected
