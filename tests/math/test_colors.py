import pytest

from covey import Color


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
