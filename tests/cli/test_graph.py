import shutil
import subprocess
from xml.etree import ElementTree

import pytest

GAME = """
    class Health(Component):
        value: int = 0
    def spawn(commands: Commands): ...
    def heal(healths: Query[Mut[Health]]): ...
    def show(healths: Query[Health]): ...
    def draw(): ...
    app = App().add_systems(Update, spawn, run_if=on_timer(2))
    app.add_systems(Update, heal, after=spawn).add_systems(Update, show)
    app.add_sub_app("render", App().add_systems(Last, draw))
"""

AWKWARD_NAMES = r"""
    def end(world: World): ...
    end.__qualname__ = r'a "b" \N <i>&lt; #1; {c}|[d] `e` __f__'
    app = App().add_systems(Schedule('say "end"'), chain(end, lambda: None))
"""


def test_text_gives_order_conditions_sync_points_reasons_and_ambiguities(covey, game):
    assert covey("graph", game(GAME)).stdout.splitlines() == [
        "Update",
        "  1. spawn",
        "       if on_timer(2)",
        "  -- sync point: applies the commands of spawn",
        "  2. heal",
        "       after spawn (1): heal has after=spawn",
        "  3. show",
        "       after heal (2): they conflict over Health",
        "  Ambiguous pairs, which need before, after or any_order_with:",
        "    heal (2) and show (3): they conflict over Health",
        "",
        "render / Last",
        "  1. draw",
    ]


def test_mermaid_has_a_box_for_each_schedule(covey, game):
    assert covey("graph", game(GAME), "--format", "mermaid").stdout.splitlines() == [
        "flowchart TB",
        '  subgraph s0 ["Update"]',
        '    s0_1["1: spawn<br>if on_timer(2)"]',
        '    s0_1_sync{{"sync point"}}',
        '    s0_2["2: heal"]',
        '    s0_3["3: show"]',
        '    s0_1 -->|"heal has after=spawn"| s0_2',
        '    s0_2 <-.->|"ambiguous: they conflict over Health"| s0_3',
        "    s0_1 -.-> s0_1_sync",
        "    s0_1_sync -.-> s0_2",
        "  end",
        '  subgraph s1 ["render / Last"]',
        '    s1_1["1: draw"]',
        "  end",
    ]


def test_dot_marks_ambiguous_pairs(covey, game):
    lines = covey("graph", game(GAME), "--format", "dot").stdout.splitlines()
    assert '    s0_1 -> s0_2 [label="heal has after=spawn"];' in lines
    (ambiguous,) = [line for line in lines if "s0_2 -> s0_3" in line]
    assert "ambiguous" in ambiguous and "color=red" in ambiguous


def test_names_are_escaped(covey, game):
    mermaid = covey("graph", game(AWKWARD_NAMES), "--format", "mermaid").stdout
    assert (
        's0_1["1: a #34;b#34; #92;N #60;i#62;#38;lt#59; #35;1#59; '
        '#123;c#125;#124;#91;d#93; #96;e#96; #95;#95;f#95;#95;"]'
    ) in mermaid
    dot = covey("graph", game(AWKWARD_NAMES), "--format", "dot").stdout
    assert r'[label="1: a \"b\" \\N <i>&amp;lt; #1; {c}|[d] `e` __f__"]' in dot


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_names_as_they_are(covey, game):
    source = covey("graph", game(AWKWARD_NAMES), "--format", "dot").stdout
    picture = subprocess.check_output(["dot", "-Tsvg"], input=source, text=True, timeout=60)
    texts = set(ElementTree.fromstring(picture).itertext())
    assert texts >= {'say "end"', r'1: a "b" \N <i>&lt; #1; {c}|[d] `e` __f__', "2: <lambda>"}


def test_systems_that_share_a_name_are_told_apart(covey, game):
    source = """
        def make():
            def step(time: ResMut[Time]): ...
            return step
        app = App().add_systems(Update, chain(make(), make()), make())
    """
    assert covey("graph", game(source)).stdout.splitlines()[-2:] == [
        "    step (1) and step (3): they conflict over Time",
        "    step (2) and step (3): they conflict over Time",
    ]


def test_nothing_is_run_or_compiled_and_only_the_graph_goes_to_stdout(covey, game):
    source = """
        print("loading")
        @compiled
        def uncompilable():
            open("file")
        class Loud(System):
            def __init__(self):
                print("made")
            def update(self): ...
        app = App().add_systems(Startup, uncompilable).add_systems(Update, Loud)
    """
    result = covey("graph", game(source))
    assert result.stdout == "Startup\n  1. uncompilable\n\nUpdate\n  1. Loud\n"
    assert (result.returncode, result.stderr) == (0, "loading\n")


def test_an_app_without_systems_is_said_to_have_none(covey, game):
    assert covey("graph", game("\napp = App()")).stdout == "The app has no systems.\n"


def test_a_cycle_is_reported_as_a_mistake(covey, game):
    source = """
        def first(): ...
        def second(): ...
        app = App().add_systems(Update, first, after=second)
        app.add_systems(Update, second, after=first)
    """
    result = covey("graph", game(source))
    assert (result.returncode, result.stdout) == (1, "")
    assert "has a cycle" in result.stderr
