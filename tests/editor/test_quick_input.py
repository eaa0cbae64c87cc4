"""Input means the same however many of its events fall into one frame."""

import pytest

from covey.input import Key, Keyboard, MouseButton
from covey.schedule.modes import Mode
from covey.transform import Transform

CTRL, SHIFT = Key.LEFT_CONTROL, Key.LEFT_SHIFT
ENOUGH = 30  # frames, for all that waits


def chord(queue, *keys):
    for key in keys:
        queue.press(key)
    for key in keys:
        queue.release(key)


def click(queue, x, y):
    queue.move_cursor(x, y)
    queue.tap(MouseButton.LEFT)


def type_keys(queue, text):
    """As a window reports it: each letter comes between a press and a release."""
    for letter in text:
        key = Key[f"DIGIT_{letter}" if letter.isdigit() else letter.upper()]
        queue.press(key)
        queue.type_text(letter)
        queue.release(key)


@pytest.mark.parametrize("releases", [(CTRL, Key.D), (Key.D, CTRL)])
def test_a_chord_counts_once_wherever_frames_divide_it(driver, releases):
    driver.click("Hierarchy/fan")
    events = [(driver.input.press, key) for key in (CTRL, Key.D)]
    events += [(driver.input.release, key) for key in releases]
    for divisions in range(8):
        for at, (send, key) in enumerate(events):
            send(key)
            driver.frames(divisions >> at & 1)
        driver.frames(4)
        assert len(driver.editor.history.done) == divisions + 1


def test_a_key_just_before_ctrl_is_no_chord(driver):
    driver.click("Hierarchy/fan")
    chord(driver.input, Key.D, CTRL)
    driver.frames(4)
    assert not driver.editor.draft.is_changed


def test_redo_does_not_become_undo_when_shift_comes_up_early(driver):
    driver.click("Hierarchy/fan")
    for key in (Key.D, Key.D, Key.Z):
        driver.control(key)
    driver.input.press(CTRL)
    driver.input.press(SHIFT)
    driver.frames()
    driver.input.press(Key.Z)
    driver.input.release(SHIFT)
    driver.frames(4)
    assert len(driver.editor.history.done) == 2


def test_a_click_and_chords_in_one_frame_happen_in_order(driver, project):
    click(driver.input, *driver.middle_of("Hierarchy/fan"))
    chord(driver.input, CTRL, Key.D)
    chord(driver.input, CTRL, Key.D, Key.S)
    driver.input.focus(False)
    driver.frames(ENOUGH)
    assert list(project.saved())[-2:] == ["fan 2", "fan 3"]


def test_a_quick_ctrl_click_adds_to_the_selection(driver):
    click(driver.input, *driver.middle_of("Hierarchy/fan"))
    driver.input.press(CTRL)
    click(driver.input, *driver.middle_of("Hierarchy/box"))
    driver.input.release(CTRL)
    driver.frames(ENOUGH)
    assert driver.editor.selection.chosen == ["fan", "box"]


def test_a_drag_within_one_frame_is_no_click(driver):
    driver.click("Hierarchy/box")
    driver.input.move_cursor(*driver.pixel_of(-200, 0))
    driver.input.press(MouseButton.LEFT)
    driver.input.move_cursor(*driver.pixel_of(-100, 0))
    driver.input.release(MouseButton.LEFT)
    driver.frames(ENOUGH)
    editor = driver.editor
    assert editor.world.get(editor.preview.entities["box"], Transform).x == pytest.approx(
        -100, abs=2
    )


def test_text_in_the_frame_of_the_click_reaches_the_field(driver):
    driver.click("Hierarchy/fan")
    click(driver.input, *driver.middle_of("Mover.speed"))
    type_keys(driver.input, "119")
    driver.input.tap(Key.BACKSPACE)
    type_keys(driver.input, "2")
    driver.input.tap(Key.TAB)
    type_keys(driver.input, "7")
    driver.input.tap(Key.ENTER)
    driver.frames(ENOUGH)
    mover = driver.editor.draft.entries["fan"]["Mover"]
    assert (mover["speed"], mover["lives"]) == (112, 7)


def test_text_that_is_typed_before_a_dialog_shows_reaches_it(driver, project):
    chord(driver.input, CTRL, Key.O)
    driver.input.type_text(str(project.folder / "ship.json"))
    driver.input.tap(Key.ENTER)
    driver.frames(ENOUGH)
    assert driver.editor.draft.path.name == "ship.json"


def test_a_played_game_gets_all_keys_at_once_and_only_once(driver):
    driver.editor.set_mode(Mode.PLAY)
    driver.frames(4)
    keys = Key.A, Key.B, Key.C
    chord(driver.input, *keys)
    seen = []
    for _ in range(8):
        driver.frames()
        seen.append(sum(map(driver.editor.world.resource(Keyboard).just_pressed, keys)))
    assert seen == [0, 3, 0, 0, 0, 0, 0, 0]
