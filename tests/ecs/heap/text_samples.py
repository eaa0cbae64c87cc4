"""Random operands, which favour the cases that are easy to get wrong."""

import math
import struct
import sys

ALPHABETS = [
    "ab",
    "ab ,",
    "aB1 '\"\\-+",
    "a \t\n\r\v\f\x1c\x1f\x85\xa0\u2028\u3000",
    "\u03a3\u03c3a'.\u0345\xad \u02b0",
    "\xdf\u0130\u0131\u01c4\u01c5\u01c6\ufb03\u1f88\u0149\u10d0\u13a0\uab70\xb5aA",
    "\0\x7f\xff\u0100\ud800\udc00\uffff\U0001f426\U00010400\U00010428\U0010ffff",
    "1\xb2\xbd\u0663\u4e00\U0001d7d8",
]
EDGES = [0, 1, -1, 2**31, 2**32, 2**63 - 1, -(2**63)]
FLOATS = [0.0, math.inf, math.nan, 5e-324, sys.float_info.min, sys.float_info.max, 1e23, 1e16, 1e-4]


def some_texts(random, *sizes):
    """They share an alphabet, so that one often occurs in another."""
    alphabet = random.choice(ALPHABETS)
    return ["".join(random.choices(alphabet, k=random.randint(0, size))) for size in sizes]


def some_text(random):
    return some_texts(random, random.choice([2, 6, 24]))[0]


def text_and_part(random):
    if random.random() < 0.8:
        return some_texts(random, 14, 2)
    unit, other = some_texts(random, 3, 2)
    text = "".join(random.choices([unit * 7, other], k=8))
    start = random.randint(0, len(text))
    return [text, text[start : start + random.randint(10, 30)] + random.choice(["", "", other])]


def some_index(random):
    return random.choice(EDGES) if random.random() < 0.1 else random.randint(-16, 16)


def some_bound(random):
    return random.choice([None, some_index(random)])


def some_width(random):
    """CPython refuses the largest before it calls `malloc`, which a sanitizer would report."""
    return random.choice([2**63 - 1, -(2**63), *range(-2, 30)])


def some_int(random):
    near = random.choice([0, 0, 5 * 10 ** random.randrange(19), 10 ** random.randrange(19)])
    value = random.choice([near + random.randint(-1, 1), random.getrandbits(random.randint(1, 63))])
    return random.choice(EDGES) if random.random() < 0.1 else value * random.choice([1, -1])


def some_wide(random):
    return random.getrandbits(random.randint(64, 256)) * random.choice([1, -1])


def some_float(random):
    power = random.choice([2.0 ** random.randint(-1074, 1023), 10.0 ** random.randint(-25, 25)])
    return random.choice([1, -1]) * random.choice(
        [
            random.choice(FLOATS),
            struct.unpack("d", random.randbytes(8))[0],
            math.nextafter(power, random.choice([0, power, math.inf])),
            random.randrange(10**4) / 2 ** random.randrange(8),
            round(random.uniform(0, 1000), random.randrange(5)),
            random.random() * 10 ** random.randint(-8, 20),
            float(f"{'9' * random.randint(1, 17)}5e{random.randint(-22, 5)}"),
        ]
    )


def some_spec(random, kinds):
    def maybe(chance, *choices):
        return random.choice(choices) if random.random() < chance else ""

    if random.random() < 0.1:
        return "".join(random.choices("<=+z#0123,_.\0\xe9" + kinds, k=random.randint(0, 4)))
    is_number = "s" not in kinds
    precision = maybe(0.6 if kinds[0] != "d" else 0.1, *(f".{count}" for count in range(20)))
    grouping = maybe(0.3 * is_number + 0.02, ",", "_", ",", "_", ",_")
    # CPython counts the groups of a padding one by one before it asks for memory.
    odd_width = maybe(0.03, "\u0661\u0662", "9" * 19, "" if grouping else str(2**63 - 1))
    return (
        maybe(0.4, *(fill + align for fill in ["", "", *"0*<\0\U0001f426"] for align in "<>^="))
        + maybe(0.3 * is_number + 0.02, *"+- ")
        + maybe(0.2 if kinds[0] == "f" else 0.02, "z")
        + maybe(0.2 * is_number + 0.02, "#")
        + maybe(0.3, "0")
        + (odd_width or maybe(0.6, *map(str, range(30))))
        + grouping
        + (maybe(0.05, ".", ".60", ".330", ".1100", ".2147483648", "." + "9" * 19) or precision)
        + maybe(0.05 * bool(precision), ",", "_")
        + maybe(0.8, *kinds)
    )


def with_slips(random, text):
    if random.random() < 0.5:
        return text
    for _ in range(random.randint(1, 2)):
        at = random.choice([0, len(text), random.randint(0, len(text))])
        slip = random.choice(["", *"__00 \n\x1c\xa0\0+-.eEx\u0663\xb2\U0001d7d8\x7f"])
        text = text[:at] + slip + text[at + random.randint(0, 1) :]
    return text


def int_text_and_base(random):
    kind, base = random.choice(list(zip("dddxXob", [10, 10, 10, 16, 16, 8, 2], strict=True)))
    value = random.choice([some_int(random)] * 8 + [2**63, -(2**63) - 1, 2**64, some_wide(random)])
    text = format(value, random.choice(["", "#", "_", "+#_", "05"]) + kind)
    return with_slips(random, text), random.choice([base] * 4 + [0, 0, 36, some_index(random)])


def float_text(random):
    spec = random.choice(["", "", "_", ".3f", ".17e", ".25E", "#.0f", ".900e"])
    odd = ["Infinity", "-iNf", "+NaN", ".5", ".", "1e400", "1e-400", "0e" + "9" * 30, "1e"]
    return with_slips(random, random.choice([format(some_float(random), spec)] * 40 + odd))
