"""Autosave, and getting unsaved work back."""

import errno
import os
import threading
from unittest import mock

import pytest

from covey import Vec3
from covey.editor.model.recovery import read_recovery
from covey.input import Key
from covey.schedule.modes import Mode
from covey.transform import Transform

from ..virtual_screen import wait_until


def files(state_folder):
    return sorted(state_folder.glob("recovery/*.json"))


def said(editor):
    return "\n".join(each.text for each in editor.journal.messages)


def asked(driver):
    question = driver.workbench.dialogs.question
    return question and question.text


def leave_work(project, name="precious", scene="level.json", **parts):
    """An editor ends without having been asked to."""
    editor = project.editor(scene)
    editor.edits.create(name, Vec3(), **parts)
    editor.close()


def restore(editor):
    editor.restore(read_recovery(editor.recoveries[0]))
    editor.advance()
    editor.autosave.flush(editor.draft)


def full_disk():
    return mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device"))


def test_frames_go_on_while_an_edit_is_written(project, state_folder, monkeypatch):
    editor, original, may_write = project.editor(), project.level.read_bytes(), threading.Event()
    monkeypatch.setattr("covey.editor.model.autosave.SECONDS_BETWEEN_WRITES", 0)
    monkeypatch.setattr(os, "fsync", lambda _: may_write.wait(60))
    for name in ("first", "second"):
        editor.edits.create(name, Vec3())
        editor.advance()
    assert files(state_folder) == []
    may_write.set()

    def has_all():
        editor.advance()
        return any(b"second" in each.read_bytes() for each in files(state_folder))

    wait_until(has_all, "the autosave")
    assert project.level.read_bytes() == original


@pytest.mark.parametrize("mode", [Mode.PLAY, Mode.PREVIEW])
def test_all_work_is_written_before_the_game_runs(project, state_folder, monkeypatch, mode):
    monkeypatch.setattr("covey.editor.model.autosave.SECONDS_BETWEEN_WRITES", 1e6)
    editor, seen = project.editor(), []
    editor.edits.create("first", Vec3())
    editor.advance()
    editor.edits.create("last", Vec3())

    def import_code(run=editor.game.import_code):
        seen.extend(b'"last"' in each.read_bytes() for each in files(state_folder))
        run()

    monkeypatch.setattr(editor.game, "import_code", import_code)
    editor.set_mode(mode)
    editor.advance()
    assert seen == [True]


def test_the_restored_scene_saves_as_the_lost_one_would_have(project):
    lost = project.editor()
    at = lost.preview.entities
    lost.edits.duplicate([at["ship"]])
    lost.edits.set_fields(Transform, {at["ship/gun"]: {"translation": Vec3(1, 2, 0)}})
    lost.edits.rename(at["fan"], "f\u00e4n \ud800")
    lost.edits.delete([at["box"]])
    lost.close()
    editor = project.editor()
    restore(editor)
    assert editor.world.get(editor.preview.entities["ship/gun"], Transform).y == 2
    assert editor.preview.entities.keys() == at.keys()
    lost.draft.save(wanted := project.folder / "wanted.json")
    editor.save()
    assert project.level.read_bytes() == wanted.read_bytes()


def test_restoring_is_one_step_and_leaves_the_file(gpu, project, state_folder):
    original = project.level.read_bytes()
    leave_work(project)
    driver = project.driver()
    editor = driver.editor
    assert "level.json has unsaved work" in asked(driver)
    assert "changed on disk" not in asked(driver)
    driver.click("Answer/Restore")
    assert ("precious" in editor.preview.entities, editor.draft.is_changed) == (True, True)
    editor.autosave.flush(editor.draft)
    assert len(files(state_folder)) == 1
    driver.control(Key.Z)
    assert ("precious" in editor.preview.entities, editor.draft.is_changed) == (False, False)
    assert project.level.read_bytes() == original
    driver.control(Key.Y)
    driver.control(Key.S)
    assert ("precious" in project.saved(), list(state_folder.rglob("*.*"))) == (True, [])


def test_an_undone_restore_is_offered_again(project):
    leave_work(project)
    restore(editor := project.editor())
    editor.history.undo()
    editor.close()
    (file,) = project.editor().recoveries
    assert b"precious" in file.read_bytes()


def test_an_offer_without_an_answer_outlasts_other_work(gpu, project, state_folder):
    leave_work(project)
    (file,) = files(state_folder)
    project.editor().close()
    driver = project.driver()
    driver.key(Key.ESCAPE)
    driver.editor.edits.create("other", Vec3())
    driver.frames()
    driver.control(Key.S)
    assert (asked(driver), files(state_folder)) == (None, [file])
    driver.click("Menu/File")
    driver.click("Recover unsaved work")
    assert "level.json has changed on disk since" in asked(driver)
    driver.click("Answer/Restore")
    assert driver.editor.draft.entries.keys() & {"precious", "other"} == {"precious"}


def test_a_discarded_offer_is_removed_and_the_next_is_made(gpu, project, state_folder):
    leave_work(project, "one")
    leave_work(project, "two")
    driver = project.driver()
    for left in (1, 0):
        driver.click("Answer/Discard")
        assert len(files(state_folder)) == left
    assert asked(driver) is None


@pytest.mark.parametrize("way", ["save", "save as", "undo", "open"])
def test_work_that_is_saved_or_dropped_leaves_no_file(project, state_folder, way):
    editor = project.editor()
    editor.edits.create("precious", Vec3())
    editor.advance()
    {
        "save": editor.save,
        "save as": lambda: editor.save(project.folder / "copy.json"),
        "undo": editor.history.undo,
        "open": lambda: editor.open(project.folder / "ship.json"),
    }[way]()
    editor.advance()
    editor.close()
    assert list(state_folder.rglob("*.*")) == []


def test_quitting_with_discard_leaves_no_file(driver, state_folder):
    driver.editor.edits.create("precious", Vec3())
    driver.control(Key.Q)
    driver.click("Answer/Discard")
    driver.editor.close()
    assert list(state_folder.rglob("*.*")) == []


def test_work_stays_when_another_scene_cannot_be_opened(project):
    project.write("bad.json", [{"Mover": 4}])
    editor = project.editor()
    editor.edits.create("precious", Vec3())
    editor.open(project.folder / "bad.json")
    editor.advance()
    editor.close()
    assert len(project.editor().recoveries) == 1


def test_two_editors_of_one_scene_keep_their_work_apart(project, state_folder):
    editors = {name: project.editor() for name in ("one", "two")}
    for name, editor in editors.items():
        editor.edits.create(name, Vec3())
        editor.autosave.flush(editor.draft)
    assert (len(files(state_folder)), project.editor().recoveries) == (2, [])
    editors["one"].save()
    editors["two"].close()
    (file,) = project.editor().recoveries
    assert b'"two"' in file.read_bytes()


def test_a_scene_without_a_file_is_offered_whichever_scene_is_opened(gpu, project):
    (project.folder / "levels").mkdir()
    leave_work(project, scene="levels/new.json", prefab="../ship.json")
    driver = project.driver()
    assert "never been saved" in asked(driver)
    driver.click("Answer/Restore")
    assert (asked(driver), driver.editor.draft.path.exists()) == (None, False)
    driver.control(Key.S)
    assert project.saved(project.folder / "levels/new.json")["precious"]["prefab"] == "../ship.json"


def test_work_after_a_save_in_another_folder_keeps_its_prefabs(project):
    editor = project.editor()
    editor.save(copy := project.folder / "levels/copy.json")
    editor.edits.duplicate([editor.preview.entities["ship"]])
    editor.close()
    restore(editor := project.editor(copy))
    assert editor.draft.entries["ship 2"]["prefab"] == "../ship.json"


def test_restored_work_is_migrated_to_the_code_of_today(project):
    leave_work(project, Mover={"lives": 2})
    migration = "    @staticmethod\n    def migrate(fields, version):\n"
    migration += "        return fields | {'lives': fields.get('lives', 0) * 10}\n"
    project.change_code('category="Test"', "version=2")
    project.change_code("\n\nclass Wind", f"{migration}\n\nclass Wind")
    restore(editor := project.editor())
    assert editor.draft.entries["precious"]["Mover"] == {"lives": 20}


def test_work_that_no_longer_fits_the_code_is_kept(project, state_folder):
    leave_work(project, Mover={"lives": 2})
    project.change_code("lives: u8", "hearts: u8")
    restore(editor := project.editor())
    (file,) = files(state_folder)
    assert f"cannot be restored, and stays in {file}" in said(editor)
    assert not editor.draft.is_changed


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-20],
        lambda data: b"\xff\0" * 50,
        lambda data: b"[]\n{}",
        lambda data: data.replace(b'"covey_recovery":1', b'"covey_recovery":2'),
    ],
    ids=["empty", "cut short", "binary", "no header", "newer"],
)
def test_a_damaged_file_is_named_and_can_be_discarded(gpu, project, state_folder, damage):
    leave_work(project)
    (file,) = files(state_folder)
    file.write_bytes(damage(file.read_bytes()))
    driver = project.driver()
    assert "is damaged" in asked(driver)
    assert str(file) in asked(driver)
    assert "Answer/Restore" not in driver.places
    driver.click("Answer/Discard")
    assert (files(state_folder), driver.editor.journal.errors) == ([], 0)


def test_a_full_disk_is_told_once_and_autosave_resumes(project, state_folder):
    editor = project.editor()
    editor.edits.create("precious", Vec3())
    with full_disk():
        for mode in (Mode.PLAY, Mode.EDIT):
            editor.set_mode(mode)
            editor.advance()
            assert editor.mode is mode
        editor.autosave.flush(editor.draft)
    (warning,) = editor.journal.messages
    assert warning.text.startswith("Autosave has failed")
    assert ("No space left on device" in warning.text, warning.count) == (True, 1)
    editor.autosave.flush(editor.draft)
    assert said(editor).endswith("Autosave works again.")
    assert len(files(state_folder)) == 1


def test_restoring_on_a_full_disk_keeps_the_old_file(project, state_folder):
    leave_work(project)
    before, editor = files(state_folder), project.editor()
    with full_disk():
        restore(editor)
        editor.close()
    assert ("precious" in editor.draft.entries, files(state_folder)) == (True, before)
