"""`re` finds what it does in the interpreter."""

import random
import re

import pytest

from covey import App, CompileError, Update, compiled
from covey.jit.compiler.expression_steps import steps_for
from covey.jit.compiler.prelude.regular_expressions import _marks
from covey.jit.refusal import Refusal


def test_the_methods_of_patterns_and_matches(same):
    same(r"""
        import re

        DICE = re.compile(r"(?P<count>\d+)d(\d+)([+-]\d+)?")
        TEXTS = ["2d6", "10d8-1 or 1d4+2", "", "d6", "٣d٤", "Ünï x\ny  Z"]

        def run():
            for text in TEXTS:
                if found := DICE.fullmatch(text):
                    count, sides, bonus = found.groups()
                    print(int(count) * int(sides) + int(bonus or 0), found.span(3))
                if (found := DICE.search(text)) is not None:
                    print(found[0], found["count"], found.group(2, 3), found.start(2), found.end())
                print(DICE.findall(text), re.findall(r"\b[a-zü]*", text, re.IGNORECASE))
                print(re.compile(r"(\s)+").split(text, maxsplit=2), re.sub(r"(?m)\d*$", "#", text))
                print(DICE.sub(lambda each: each[2] * 2, text, 1), bool(DICE.match(text)))
    """)


def some_pattern(chance, depth):
    atoms = ["a", "b", "[ab]", "[^a]", ".", r"\w", r"\s", "(?i:A)", r"\b", "^", "$", r"\Z", ""]
    if depth == 0:
        return chance.choice(atoms)
    first, second = some_pattern(chance, depth - 1), some_pattern(chance, chance.randrange(depth))
    repeat = chance.choice(["", "", "*", "+", "?", "{2}", "{1,2}"])
    laziness = chance.choice(["", "?"]) if repeat else ""
    joint, opening = chance.choice(["", "|"]), chance.choice(["(", "(?:"])
    return f"{opening}{first}{joint}{second}){repeat}{laziness}"


class Steps(tuple):
    groups = 0


def test_the_steps_of_generated_patterns_find_pythons_groups():
    """The matcher is plain Python, so many patterns can be tried with no kernel for each."""
    chance, tried = random.Random(1), 0
    for _ in range(2500):
        pattern = re.compile(some_pattern(chance, 3), chance.choice([0, re.MULTILINE | re.DOTALL]))
        try:
            steps = Steps(steps_for(pattern))
        except Refusal:
            continue
        steps.groups, tried = pattern.groups, tried + 1
        for _ in range(8):
            text = "".join(chance.choices("aaabb \n", k=chance.randrange(7)))
            ways = ((pattern.search, len(text) + 1, 0), (pattern.fullmatch, 1, len(text)))
            for method, starts, least_end in ways:
                found = method(text)
                expected = found and [bound for span in found.regs for bound in span]
                assert _marks(steps, text, range(starts), least_end) == expected, (pattern, text)
    assert tried > 500


def test_another_pattern_under_the_same_name_is_seen(load, capsys):
    game = load("""
        import re
        WORD = re.compile("a+")
        def show():
            print(WORD.search("aabbb").group())
    """)
    app = App().add_systems(Update, compiled(game.show))
    for text in ("a+", "b+", "ab"):
        game.WORD = re.compile(text)
        app.update()
    assert capsys.readouterr().out.split() == ["aa", "bbb", "ab"]


def with_a_reference():
    re.match(r"(a)\1", "aa")


def with_an_empty_repeat():
    re.match(r"(a*)*", "aa")


def made_at_run_time():
    re.match(str(random.random()), "aa")


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (with_a_reference, "a reference to a group"),
        (with_an_empty_repeat, "must not be empty"),
        (made_at_run_time, "are constants"),
    ],
)
def test_what_is_not_matched_natively_is_refused(system, message):
    with pytest.raises(CompileError, match=message):
        App().add_systems(Update, compiled(system)).update()


def test_a_replacement_can_name_groups(same):
    script = r"""
        import re

        def run():
            for template in (r"[\1]", r"\g<0>\g<rest>\2\n\\1", "", r"\g<1>0"):
                print(repr(re.sub(r"(\d)(?P<rest>[a-z])?", template, "1a 2")))
    """
    assert same(script)[0] == "'[1] [2]'"
