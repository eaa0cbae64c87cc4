"""Opening, saving and quitting, with the questions that keep work from being lost."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from imgui_bundle import imgui

from covey import SceneError
from covey.editor import theme, widgets
from covey.editor.editor import Editor
from covey.editor.model.entrances import is_same_file
from covey.editor.model.recovery import Recovery, read_recovery, remove_recovery
from covey.editor.panel import mark
from covey.editor.recovery_offer import offer_text

Action = Callable[[], object]


def _nothing() -> None: ...


@dataclass
class Question:
    text: str
    answers: dict[str, Action]
    """The last one is what Escape means."""
    path: str | None = None
    """What is typed, if it asks for a path."""


class Dialogs:
    def __init__(self, editor: Editor) -> None:
        self.question: Question | None = None
        self.has_quit = False
        self._editor = editor
        self._path = Path()

    def save(self, then: Action = _nothing) -> None:
        editor, path = self._editor, self._editor.draft.path
        if editor.is_protected and path.resolve().is_relative_to(editor.game.folder):
            self.save_as(then, "This scene is one of Covey's own files. Save a copy as:")
        elif editor.draft.has_changed_on_disk():
            self._overwrite(f"{path.name} has changed on disk since it was opened.", path, then)
        else:
            self._write(path, then)

    def save_as(self, then: Action = _nothing, text: str = "Save the scene as:") -> None:
        def chosen() -> None:
            if is_same_file(self._path, editor.draft.path) and not editor.is_protected:
                self.save(then)
            elif self._path.exists():
                self._overwrite(f"{self._path.name} exists already.", self._path, then)
            else:
                self._write(self._path, then)

        editor, path = self._editor, self._editor.draft.path
        usual = Path.cwd() / path.name if editor.is_protected else path
        self.question = Question(text, {"Save": chosen, "Cancel": _nothing}, str(usual))

    def open(self, path: Path) -> None:
        self._leave(lambda: self._editor.open(path))

    def ask_to_open(self, *, is_new: bool = False) -> None:
        def chosen() -> None:
            if self._path.exists() == is_new:
                advice = "exists already. Open it" if is_new else "does not exist. Check the path"
                raise SceneError(f"{self._path} {advice}, or pick another name.")
            self.open(self._path)

        text, verb = (
            ("The new scene's file:", "Create") if is_new else ("The scene's file:", "Open")
        )
        usual = self._editor.draft.path.with_name("new.scene.json") if is_new else None
        answers: dict[str, Action] = {verb: chosen, "Cancel": _nothing}
        self.question = Question(text, answers, str(usual or self._editor.draft.path))

    def quit(self) -> None:
        def end() -> None:
            self._editor.autosave.discard(self._editor.draft)
            self.has_quit = True

        self._leave(end)

    def recover(self) -> None:
        """Offer again the unsaved work that ended editors have left."""
        self._editor.find_recoveries()
        if not self._editor.recoveries:
            self._editor.journal.add("There is no unsaved work to recover.")

    def draw(self) -> None:
        editor = self._editor
        if self.question is None and editor.is_stale_on_disk:
            editor.is_stale_on_disk = False
            text = f"{editor.draft.path.name} has changed on disk."
            text += " Reloading it drops your unsaved changes." * editor.draft.is_changed
            reload = lambda: editor.open(editor.draft.path)  # noqa: E731
            self.question = Question(text, {"Reload": reload, "Keep mine": editor.draft.keep})
        while self.question is None and editor.recoveries:
            if (recovery := read_recovery(editor.recoveries.pop(0))) is not None:
                self._offer(recovery)
        if (question := self.question) is None:
            return
        imgui.open_popup("question")
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), 0, (0.5, 0.5))
        imgui.set_next_window_size((520, 0))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (18.0, 16.0))
        flags = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move
        is_open = imgui.begin_popup_modal("question", None, flags)[0]
        imgui.pop_style_var()
        if is_open:
            if answer := self._ask(question):
                self.question = None
                self._path = Path(os.path.expanduser(question.path or ""))
                editor.later(question.answers[answer])
                imgui.close_current_popup()
            imgui.end_popup()

    def _ask(self, question: Question) -> str | None:
        names, answer = list(question.answers), None
        widgets.note(question.text, theme.TEXT)
        if question.path is not None:
            if imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            imgui.set_next_item_width(-1)
            question.path = imgui.input_text("##path", question.path)[1]
            mark("Path")
            answer = names[0] if imgui.is_key_pressed(imgui.Key.enter, False) else None
        imgui.dummy((0, 8))
        for name in names:
            if widgets.toggle(f"Answer/{name}", f"  {name}  ", "", name == names[0]):
                answer = name
            imgui.same_line()
        return names[-1] if imgui.is_key_pressed(imgui.Key.escape, False) else answer

    def _offer(self, recovery: Recovery) -> None:
        editor = self._editor

        def restore() -> None:
            editor.recoveries.clear()
            self._leave(lambda: editor.restore(recovery))

        answers: dict[str, Action] = {"Restore": restore} if recovery.header else {}
        answers |= {"Discard": lambda: remove_recovery(recovery.file), "Not now": _nothing}
        self.question = Question(offer_text(recovery, editor.draft.path), answers)

    def _leave(self, then: Action) -> None:
        if not self._editor.draft.is_changed:
            then()
            return
        answers: dict[str, Action] = {"Save": lambda: self.save(then), "Discard": then}
        text = f"{self._editor.draft.path.name} has unsaved changes."
        self.question = Question(text, answers | {"Cancel": _nothing})

    def _overwrite(self, text: str, path: Path, then: Action) -> None:
        answers: dict[str, Action] = {"Overwrite": lambda: self._write(path, then)}
        answers |= {"Save elsewhere": lambda: self.save_as(then), "Cancel": _nothing}
        self.question = Question(text, answers)

    def _write(self, path: Path, then: Action) -> None:
        self._editor.save(path)
        then()
