"""`itertools`, `functools`, `statistics`, `copy` and `colorsys` give the interpreter's results."""

import functools
import signal
import threading

import pytest

from covey import App, CompileError, Update, compiled


def test_products_combinations_and_permutations(same):
    same("""
        from itertools import combinations, combinations_with_replacement, permutations, product

        def run():
            for n in range(6):
                items = [random.randrange(9) for _ in range(n)]
                print([a * 10 + b for a, b in combinations(items, 2)], [*permutations(items, 2)])
                print([*product(items, "ab")], [*product((-1, 1.5), repeat=2)], [*product()])
                print([*permutations(items)], [*product(*[range(each % 3 + 1) for each in items])])
                for r in range(n + 2):
                    print([*combinations(items, r)], [*permutations(range(n), r)])
                    print([*combinations_with_replacement(items, r)], [*product("ab", repeat=r)])
                pairs = combinations(items, 2)
                items.clear()
                print(list(pairs))
    """)


def test_pairs_of_a_querys_rows_can_be_written(same):
    same("""
        class Body(Component):
            x: float = 0.0

        def set_up(app):
            for x in range(6):
                app.world.spawn(Body(x * x))

        def run(bodies: Query[Mut[Body]]):
            for a, b in itertools.combinations(bodies, 2):
                a.x, b.x = a.x + 0.1 * b.x, b.x - 0.1 * a.x
    """)


def test_iterators_take_no_more_than_the_interpreters(same):
    same("""
        from itertools import *

        def loud(n):
            for each in range(n):
                print("made", each)
                yield each

        def run():
            for n in range(5):
                for start, stop, step in product(range(4), range(5), (1, 3)):
                    source = loud(n)
                    print(list(islice(source, start, stop, step)), next(source, None))
                print([*islice(loud(n), 2)], [*islice(loud(n), 1, None)], [*pairwise(loud(n))])
                print([*takewhile(lambda x: x < 2, loud(n))], [*compress(loud(n), [1, 0, 1])])
                print([*dropwhile(lambda x: x % 3 < 2, loud(n))], [*filterfalse(None, loud(n))])
                print([*islice(cycle(loud(n)), 7)], [*zip_longest(loud(n), "ab", loud(1))])
                print([*chain(loud(n), "ab", (1.5,), enumerate("c"), {3: 4})], [*chain()])
                print([*chain.from_iterable(loud(each) for each in range(n))])
    """)


def test_counting_repeating_and_folding(same):
    same("""
        from itertools import *

        def run():
            for n in range(4):
                items = [random.randrange(1, 9) for _ in range(n)]
                print([*zip(count(), items)], [*islice(count(n, 0.1), 4)], [*repeat("a", n - 1)])
                print([*accumulate(items)], [*accumulate(items, max)], [*zip(items, repeat(n))])
                print([*accumulate(items, operator.mul, initial=0.5)])
                print([*starmap(pow, zip(items, range(9)))])
                print([*zip_longest(items, range(2), fillvalue=-1)])
                print(functools.reduce(lambda text, each: f"{each}{text}", items, "!"))
                print(items and functools.reduce(operator.xor, items))
    """)


def test_groups_share_one_iterator(same):
    same("""
        for _ in range(20):
            items = [random.randrange(4) for _ in range(random.randrange(9))]
            print([(key, list(group)) for key, group in itertools.groupby(items)])
            halves = itertools.groupby(items, key=lambda each: each // 2)
            print([(key, next(group)) for key, group in halves])
            print([list(group) for _, group in list(itertools.groupby(items))])
    """)


def test_sums_and_averages_are_rounded_once(same):
    same("""
        import statistics

        def number(spread, shift):
            whole = random.randint(-(2**53), 2**53) >> random.choice((0, 0, 30, 51))
            return math.ldexp(whole, shift + random.randint(0, spread))

        def run():
            for spread, shift in ((0, -53), (3, -2), (60, -80), (2000, -1074), (9, -1080)):
                for size in [1, 2, 2, 3, 4, 7, 30] * 25:
                    items = [number(spread, shift) for _ in range(size)]
                    items += [-each for each in items[: random.randrange(size)]]
                    print(math.fsum(items), statistics.mean(items), statistics.fmean(items))
                    print(statistics.median(items), statistics.mean([*items, size, 2**62]))
            for size in range(1, 30):
                wholes = [random.randint(-5, 5) for _ in range(size)]
                print(statistics.mean(wholes), statistics.median(wholes), statistics.mode(wholes))
                print(statistics.median_low(wholes), statistics.median_high(wholes))
                print(statistics.mean(each > 0 for each in wholes), math.fsum(wholes))
            for odd in ([-0.0], [math.inf, 1.0], [math.nan, -math.inf], [1e16, 1.0, 1e-16]):
                print(math.fsum(odd), statistics.mean(odd))
    """)


def test_mistakes_raise_as_in_the_interpreter(same):
    lines = same(
        """
        import statistics

        def run(time: Res[Time]):
            empty, case = [0][1:], time.frame % 10
            if case == 0: itertools.combinations(empty, case - 1)
            if case == 1: itertools.product(empty, repeat=-1)
            if case == 2: itertools.islice(empty, -1)
            if case == 3: itertools.islice(empty, -1, 2)
            if case == 4: itertools.islice(empty, 1, 2, 0)
            if case == 5: functools.reduce(max, empty)
            if case == 6: statistics.mean(empty)
            if case == 7: statistics.median(empty)
            if case == 8: math.fsum([math.inf, -math.inf])
            if case == 9:
                try:
                    statistics.fmean(empty)
                except statistics.StatisticsError:
                    print("caught")
        """,
        frames=10,
        may_raise=True,
    )
    assert len(lines) == 10


def test_a_deep_copy_shares_nothing_with_its_source_but_keeps_what_is_shared_within(same):
    same(
        """
        @dataclass
        class Piece:
            name: str
            moves: list[tuple[int, int]]

        class Node:
            def __init__(self):
                self.next = self

        class Board(Resource):
            rows: list[list[int]]
            pieces: dict[str, Piece]

        class Score(Component):
            history: list[int]

        LEVEL = {"walls": [[1, 2], [3]], "doors": [[4]]}

        def set_up(app):
            app.insert_resource(Board([[1, 2], [3, 4]], {"k": Piece("king", [(0, 1)])}))

        def run(board: Res[Board]):
            rows, pieces, level = copy.deepcopy((board.rows, board.pieces, LEVEL))
            for _ in range(2):
                rows = copy.deepcopy(rows)
                rows[0][0] += 1
            pieces["k"].moves.append((2, 2))
            level["walls"][1].append(5)
            print(rows, pieces, level, board.rows, board.pieces, LEVEL)
            shared = copy.deepcopy([[0]] * 2)
            shared[0].append(1)
            ring = copy.deepcopy(Node())
            print(shared, ring.next is ring)
            recent, seen, tally = deque([1, 2], 2), {(1, 2), (9, 4)}, defaultdict(list, a=[1])
            copies = copy.deepcopy((recent, seen, tally, frozenset(seen), Vec2(1, 2), None))
            copies[0].append(3)
            copies[1].add((0, 0))
            copies[2]["b"].append(2)
            print(copies, recent, seen, tally)
            score = Score([1])
            copy.deepcopy(score).history.append(2)
            print(score.history)
        """,
        frames=2,
    )


def test_colors(same):
    same("""
        import colorsys

        def run():
            for _ in range(60):
                a, b, c = random.random(), random.choice((0.0, 0.5, 1.0)), random.random()
                print(colorsys.hsv_to_rgb(a, b, c), colorsys.rgb_to_hsv(a, b, c))
                print(colorsys.hls_to_rgb(a, c, b), colorsys.rgb_to_hls(b, b, c))
    """)


@functools.cache
def cost(level):
    return level * level


def test_a_cached_helper_is_refused_with_advice():
    def buy():
        cost(3)

    with pytest.raises(CompileError, match="cost keeps its results in a cache"):
        App().add_systems(Update, compiled(buy)).update()


def test_ctrl_c_stops_an_endless_iterator(load):
    game = load("""
        import itertools
        from covey import *
        class Limit(Resource):
            step: int = 1
        @compiled
        def search(limit: Res[Limit]):
            for each in itertools.count(0, limit.step):
                if each > 5:
                    break
    """)
    app = App().insert_resource(game.Limit()).add_systems(Update, game.search)
    app.update()
    app.world.resource(game.Limit).step = 0
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        app.update()


def test_text_is_wrapped_where_the_interpreter_wraps_it(same):
    lines = same(
        r"""
        import textwrap

        def run():
            print(textwrap.wrap("A well-known trick--or so they say", 8))
            for _ in range(400):
                text = "".join(random.choices("aab-é_1 -.\t\n\xa0"[: random.randint(4, 13)], k=30))
                width = random.randint(7, 12)
                print(textwrap.wrap(text, width), repr(textwrap.shorten(text, width)))
                print(textwrap.wrap(text, width=width, break_on_hyphens=False, max_lines=2))
                print([textwrap.fill(text, width, subsequent_indent="> ", break_long_words=False)])
            textwrap.wrap("a", 0)
    """,
        may_raise=True,
    )
    assert lines[0] == "['A well-', 'known', 'trick--', 'or so', 'they say']"


def test_dataclasses_and_containers_are_written_as_json(same):
    script = r"""
        import json

        class Side(enum.StrEnum):
            LEFT = "left"

        class Cell(NamedTuple):
            x: int
            y: float

        @dataclass
        class Lap:
            driver: str
            cells: list
            best: "Lap | None" = None

        def run():
            lap = Lap('Zo\xeb "\U0001f600"\n\x7f\x01', [Cell(1, 2.5), (True, None), [], {}])
            lap.best = Lap("", [{2: Side.LEFT, 1.5: -math.inf}, np.float64(0.1)])
            plain = dataclasses.asdict(lap)
            print(json.dumps(plain["best"]))
            print(Side.LEFT[1:], len(Side.LEFT), [*Side.LEFT], "ef" in Side.LEFT)
            plain["cells"][2].append(1)
            print(plain, lap, json.dumps(plain, separators=(",", ":")))
            print(json.dumps(plain, indent=2, sort_keys=True, ensure_ascii=False))
            json.dumps([Vec2()])
    """
    first, *_, last = same(script, may_raise=True)
    assert first == '{"driver": "", "cells": [{"2": "left", "1.5": -Infinity}, 0.1], "best": null}'
    assert last == "raised TypeError Object of type Vec2 is not JSON serializable"
