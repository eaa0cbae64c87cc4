"""Strings, formatting, printing and logging in compiled code."""

import logging

from covey import App, Update, compiled


def test_string_methods(same):
    same("""
        for s in ["", "  Hello, wörld  ", "a,b,,c", "ÉCOLE 42", "x\\ny\\r\\n", "12", "🙂 ok"]:
            print([s.strip(), s.lstrip(" H"), s.upper(), s.title(), s.split(), s.split(",", 1)])
            print([s.rsplit(",", maxsplit=1), s.splitlines(), s.partition(","), s.replace("l", "")])
            print(s.find("l"), s.rfind("l", 0, 5), s.count(","), s.startswith(("a", "1")), "l" in s)
            print([s.center(9, "*"), s.zfill(4), s[::-1], s * 2, s + "!", "-".join(s), s[-1:]])
            print(s.isdigit(), s < "b", s == "12", len(s), [ord(each) for each in s], hash(s))
        text = ""
        for n in range(50):
            before = text
            text += chr(97 + n % 26)
            text += text[-2:]
        print(before, text, int(" -12 "), float("1e3"), int("ff", 16), hex(-255), bin(5))
    """)


def test_formatting(same):
    same("""
        class Team(enum.Enum):
            RED = 1
        class Level(enum.IntEnum):
            LOW = 3
        class Word(enum.StrEnum):
            HI = "hi"
        class Point(NamedTuple):
            x: int
            y: float
        class Health(Component):
            hp: float = 1.0
            tag: str = "t"

        def run():
            width = 8
            for v in (1234567, -0.0, 2.5, True, Entity(5 << 32 | 1), np.float32(0.1), np.int8(3)):
                print(f"{v} {v!r} {v:>{width}} {v:,.2f} {v:+e} {v!s:^9}|", str(v), [v])
            for v in (Team.RED, Level.LOW, Word.HI):
                print(f"{v} {v!r} {v:>10} {v.name} {v.value}", v)
            print(f"{None} {Point(1, 2.0)} {Vec2(1, 2)} {(1,)} {()} {width=} {2**70:x}", Health())
            print("%5d|%-6.2f|%s|%r|%03x|%%|%+i" % (4, 2.345, [1], "a", 255, 2.9), "%s" % width)
            print("{} {:>4} {name} {p.x}".format(1, "b", name=None, p=Point(3, 4)), format(3, "b"))
            print(1, "a", sep="-", end="!\\n")
            print(round(2.675, 2), round(1250, -2), round(0.5, width))
            for bad in ("x", "1.5"):
                try:
                    print(int(bad))
                except ValueError as error:
                    print("Failed:", error)
    """)


def test_prints_come_in_the_order_of_rows_and_before_a_failure(same):
    lines = same(
        """
        class Count(Component):
            n: int

        def set_up(app):
            for n in range(5000):
                app.world.spawn(Count(n))

        def run(counts: Query[Mut[Count]]):
            for count in counts:
                count.n += 1
                if count.n % 100 == 0:
                    print(f"row {count.n}", 1 // (4000 - count.n))
        """,
        frames=2,
        may_raise=True,
    )
    assert len(lines) == 80


def test_a_log_record_names_the_line(load, caplog):
    module = load("""
        import logging
        log = logging.getLogger("game")

        def run():
            log.info("%s has %.1f", ["a"], 2.25)
            log.debug("hidden")
            logging.warning(f"{1 + 1}%")
    """)
    caplog.set_level(logging.INFO)
    App().add_systems(Update, compiled(module.run)).update()
    assert [(r.name, r.getMessage(), r.funcName, r.lineno) for r in caplog.records] == [
        ("game", "['a'] has 2.2", "run", 6),
        ("root", "2%", "run", 8),
    ]


def test_a_template_may_be_data(same):
    same("""
        for text in ["", "{{{}}} {}", "{1}{0!r:>5}", "{name:.1f}: {name}", "{7}", "{who}", "{:q}"]:
            try:
                print(text.format("a", [2], name=0.25), "{}-{}".format(*text, 1, 2))
            except (LookupError, ValueError) as error:
                print(error)
    """)
