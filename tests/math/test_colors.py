import pytest
from PIL import ImageColor

from covey import Color, Component, Mut, Query, World


def test_the_default_is_opaque_white():
    assert Color() == Color(1, 1, 1, 1)


@pytest.mark.parametrize(
    ("text", "alpha"),
    [("#ff3300", 1), ("FF3300", 1), ("#f30", 1), ("#f306", 0.4), ("#ff330066", 0.4)],
)
def test_hex_is_read_in_each_length(text, alpha):
    assert Color.from_hex(text) == Color(1, 0.2, 0, alpha)


@pytest.mark.parametrize("text", ["", "#ff", "#fffff", "#gg0000", "red"])
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match="Write it like"):
        Color.from_hex(text)


def test_with_alpha_changes_only_that():
    assert Color(0.1, 0.2, 0.3).with_alpha(0.5) == Color(0.1, 0.2, 0.3, 0.5)


def test_the_named_colours_are_the_sixteen_basic_ones_of_css():
    named = {name: value for name, value in vars(Color).items() if isinstance(value, Color)}
    assert len(named) == 16
    for name, color in named.items():
        assert color == Color(*(part / 255 for part in ImageColor.getrgb(name)))


def test_a_system_uses_named_colours(mode):
    class Paint(Component):
        color: Color = Color.RED

    @mode
    def repaint(paints: Query[Mut[Paint]]):
        for paint in paints:
            paint.color = Color.BLUE.with_alpha(0.5) if paint.color == Color.RED else Color.BLACK

    world = World()
    world.spawn(Paint())
    world.spawn(Paint(Color.WHITE))
    world.run_system(repaint)
    assert [each.color for each in world.query(Paint)] == [Color(0, 0, 1, 0.5), Color(0, 0, 0)]
