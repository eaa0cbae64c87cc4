"""The editor outlives its graphics device."""

import numpy as np

from covey.render import Render
from covey.render.gpu import shared_gpu


def test_the_editor_looks_the_same_on_a_new_device(driver):
    def lose_device():
        if losses:
            losses.pop()
            shared_gpu().device.destroy()

    losses = []
    driver.editor.app.sub_app("render").add_systems(Render, lose_device)
    before = driver.screenshot().pixels[:500]  # Below, the console will tell of the loss.
    shared_gpu().device.destroy()
    np.testing.assert_array_equal(driver.workbench.screenshot().pixels[:500], before)
    losses.append(True)
    driver.workbench.frame()
    assert not losses
    np.testing.assert_array_equal(driver.screenshot().pixels[:500], before)
    assert not driver.editor.journal.errors
