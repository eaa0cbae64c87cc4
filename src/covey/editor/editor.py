"""The editor's state, and all that it can be asked to do. The panels only show it."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from covey import App, Entity, Headless, Mode, Name, SceneError, World
from covey.diagnostics import Timeline
from covey.editor.model import entrances
from covey.editor.model.autosave import Autosave
from covey.editor.model.draft import Draft
from covey.editor.model.edits import SceneEdits
from covey.editor.model.game import GameProject
from covey.editor.model.history import UndoHistory
from covey.editor.model.journal import ConsoleLog
from covey.editor.model.live_edits import PlayEdits, ResourceEdits
from covey.editor.model.preview import Preview
from covey.editor.model.recovery import Recovery, find_recoveries
from covey.editor.model.selection import EntitySelection
from covey.plugin.fields import ConversionError
from covey.plugin.frames import FRAME_SECONDS
from covey.reloading.saved_files import SavedFiles

_log = logging.getLogger("covey")


class Editor:
    """The draft is what is saved. Each mode shows it in a new app, which cannot change it."""

    def __init__(
        self,
        game: GameProject,
        scene: Path | None = None,
        *,
        headless: bool = False,
        autosaves: bool = False,
    ) -> None:
        """Raises if the game cannot start, or the scene cannot be loaded.

        Only with `autosaves` does it write and offer recovery files, in the user's state folder.
        """
        self.game, self.is_headless = game, headless
        self.journal = ConsoleLog(game.describe)
        self.selection = EntitySelection()
        self.selected_component: type | None = None
        self.scene_edits, self.resources = SceneEdits(self), ResourceEdits(self)
        self.mode = Mode.EDIT
        self.timeline: Timeline | None = None
        self.on_wait: Callable[[], object] = lambda: None
        """Shows a frame of the editor, while the game stands before a system."""
        self.problem = ""
        """Why there is no game to show."""
        self.refusal: tuple[object, str] | None = None
        """What the last request was about, and why it failed, if it did."""
        self.is_stale_on_disk = False
        self.is_protected = game.is_installed and scene is None
        self._history, self._play_history = UndoHistory(), UndoHistory()
        self._later: list[tuple[Callable[[], object], object]] = []
        self._between_frames: list[Callable[[], object]] = []
        self.draft = Draft(scene or self._usual_scene())
        self.preview = Preview(App(), self.draft)
        self.autosave = Autosave(game.folder / game.name, self.journal, is_enabled=autosaves)
        self.recoveries: list[Path] = []
        """The recovery files that are still to be offered."""
        self.find_recoveries()
        _log.addHandler(self.journal)
        try:
            self._start(self._new_app(Mode.EDIT), Mode.EDIT)
        except BaseException:
            self.close()
            raise

    @property
    def app(self) -> App:
        return self.preview.app

    @property
    def world(self) -> World:
        return self.preview.world

    @property
    def history(self) -> UndoHistory:
        return self._play_history if self.mode is Mode.PLAY else self._history

    @property
    def edits(self) -> SceneEdits | PlayEdits:
        return PlayEdits(self) if self.mode is Mode.PLAY else self.scene_edits

    @property
    def all_selected(self) -> list[Entity]:
        return self.selection.entities(self.preview)

    @property
    def selected(self) -> Entity | None:
        """The last that was selected."""
        return next(reversed(self.all_selected), None)

    def select(self, entity: Entity | None, *, toggles: bool = False) -> None:
        self.selection.choose(self.preview, entity, toggles=toggles)

    def can_edit(self, entity: Entity) -> bool:
        return self.mode is Mode.PLAY or entity in self.preview.keys

    def name_of(self, entity: Entity) -> str:
        label = self.world.try_get(entity, Name) if self.world.is_alive(entity) else None
        name = (label and label.value) or self.preview.keys.get(entity, "").rpartition("/")[2]
        name = name or str(entity & 0xFFFFFFFF)
        return f"entity {name}" if name.isdigit() else name.encode(errors="replace").decode()

    def later(self, request: Callable[[], object], about: object = None) -> None:
        """Do it once the panels have been drawn. If it raises, the user is told."""
        self._later.append((request, about))

    def run_requests(self) -> None:
        while self._later:
            request, about = self._later.pop(0)
            self.refusal = None
            with self.reporting(about):
                request()

    def advance(self) -> None:
        """One frame of the game. Never call it while the panels are being drawn."""
        self.autosave.update(self.draft)
        with self.reporting():
            self._follow_files()
        while self._between_frames:
            with self.reporting():
                self._between_frames.pop(0)()
        with self.reporting():
            self.app.update(FRAME_SECONDS if self.is_headless else None)
            self.preview.tidy()
            self.resources.catch_up()
        if self.mode is Mode.PLAY and self.app.exit_code is not None:
            self.journal.add(f"The game has exited with the code {self.app.exit_code}.")
            with self.reporting():
                self._restart(Mode.EDIT)

    def set_mode(self, mode: Mode) -> None:
        self._ask(lambda: self._restart(mode))

    def open(self, path: Path) -> None:
        """It drops unsaved work. After a bad file, the scene that was open stays open."""
        self._ask(lambda: self._open(path))

    def save(self, path: Path | None = None) -> None:
        path = path or self.draft.path
        if self.is_protected and path.resolve().is_relative_to(self.game.folder):
            raise SceneError(f"{path} is among Covey's own files. Save it somewhere else.")
        self.draft.save(path)
        self.autosave.discard(self.draft)
        self.is_stale_on_disk = False
        self.journal.add(f"Saved {self.draft.path.name}.")

    def find_recoveries(self, *, in_all_scenes: bool = True) -> None:
        """Look for the unsaved work that ended editors have left, in the game or in this scene."""
        game = self.game.folder / self.game.name if in_all_scenes else None
        self.recoveries = find_recoveries(self.draft.path, game) if self.autosave.is_enabled else []

    def restore(self, recovery: Recovery) -> None:
        """Bring the work back as one step of the history. If it is of another scene, open that."""
        self._ask(lambda: self._restore(recovery))

    def close(self) -> None:
        """Unsaved work stays in its recovery file, unless `autosave.discard` has removed that."""
        self.autosave.close(self.draft)
        self._end_preview()
        _log.removeHandler(self.journal)

    @contextlib.contextmanager
    def reporting(self, about: object = None) -> Iterator[None]:
        """The block's prints and its exception go to the console, and the editor lives on."""
        try:
            with contextlib.redirect_stdout(self.journal.output):
                yield
        except (Exception, SystemExit) as error:
            is_of_value = about is not None and isinstance(error, TypeError | ArithmeticError)
            is_plain = is_of_value or isinstance(error, SceneError | ConversionError)
            text = str(error) if is_plain else self.game.describe(error)
            self.refusal = about, text
            self.journal.add(text, logging.ERROR)

    def _ask(self, change: Callable[[], object]) -> None:
        self._between_frames.append(change)
        if self.timeline is not None and self.timeline.next_system is not None:
            self.timeline.step_frame()  # The frame that stands still must end first.

    def _usual_scene(self) -> Path:
        app = self._new_app(Mode.EDIT)
        folder = entrances.asset_folder(app.world) or self.game.folder
        if (first := entrances.first_scene(app)) is None:
            advice = 'For this one, give DefaultPlugins ScenePlugin("scene.json").'
            self.journal.add(f"The game loads no scene. {advice}")
        return first or folder / "scene.json"

    def _new_app(self, mode: Mode) -> App:
        app = self.game.new_app(reloads=mode is Mode.PLAY)
        return app.insert_resource(Headless()) if self.is_headless else app

    def _restart(self, mode: Mode) -> None:
        """If the code is broken, what is shown stays; but Stop always ends the play."""
        self.autosave.flush(self.draft)  # The game's code may end the process.
        app = None
        try:
            self._start(app := self._new_app(mode), mode)
        except (Exception, SystemExit):
            if app is not None and mode is Mode.PLAY:
                self._restart(Mode.EDIT)
            elif app is not None or self.mode is Mode.PLAY:
                self._end_preview()
                self.preview, self.mode = Preview(App(), self.draft), Mode.EDIT
                self.problem = "The game cannot start. Mend what the console shows."
            raise

    def _start(self, app: App, mode: Mode) -> None:
        self._end_preview()
        self.preview, self.mode, self.problem = Preview(app, self.draft, self.game.types), mode, ""
        self._watcher = SavedFiles(lambda: [self.draft.path])
        self._prefab_watcher = SavedFiles(lambda: list(self.draft.prefab_files))
        self.preview.start(mode)
        self.resources.begin_preview()
        if mode is Mode.PLAY:
            self.timeline = Timeline.of(app) or Timeline(app)
            self.timeline.wait = lambda: self.on_wait()

    def _end_preview(self) -> None:
        if self.timeline is not None:
            self.timeline.close()
        self.timeline, self.selected_component, self._play_history = None, None, UndoHistory()
        self.selection.forget_spawned()
        with self.reporting():
            self.app.close()

    def _open(self, path: Path) -> None:
        self.autosave.flush(self.draft)
        old, self.draft = self.draft, Draft(path)
        try:
            self._start(self._new_app(Mode.EDIT), Mode.EDIT)
        except (Exception, SystemExit):
            self.draft = old
            self._restart(Mode.EDIT)
            raise
        self._history, self.is_stale_on_disk = UndoHistory(), False
        self.select(None)
        self.autosave.discard(self.draft)
        self.find_recoveries(in_all_scenes=False)
        self.journal.add(f"Opened {path.name}.")

    def _restore(self, recovery: Recovery) -> None:
        assert recovery.header is not None
        scene, folder = Path(recovery.header.scene), Path(recovery.header.prefab_folder)
        try:
            if not entrances.is_same_file(scene, self.draft.path):
                self._open(scene)
            elif self.mode is Mode.PLAY:
                self._restart(Mode.EDIT)
            step = self.scene_edits.restore(Draft(folder / scene.name, recovery.scene_text))
        except SceneError as error:
            raise SceneError(
                f"The unsaved work cannot be restored, and stays in {recovery.file}. {error}"
            ) from None
        finally:
            self.recoveries = []
        self.autosave.take_over(recovery, step)
        self.journal.add(f"Restored the unsaved work on {scene.name}.")

    def _follow_files(self) -> None:
        if self._watcher.has_changed():
            self.is_stale_on_disk = self.draft.has_changed_on_disk()
            if self.is_stale_on_disk and not self.draft.path.exists():  # Nothing can be reloaded.
                self.is_stale_on_disk = False
                self.draft.keep()
                self.journal.add(f"{self.draft.path.name} is gone from the disk.", logging.WARNING)
        is_edited = self.game.has_changed()
        if self.mode is not Mode.PLAY and (is_edited or self._prefab_watcher.has_changed()):
            self._restart(self.mode)
            self.journal.add("Reloaded.")
            self._tell_of_lost_fields()
        elif is_edited:
            self.autosave.flush(self.draft)
            self.journal.add(" ".join(["Reloaded.", *self.game.reload()]))
            self._play_history = UndoHistory()  # Its steps have the old classes.
            self.preview.refit()
            self._tell_of_lost_fields()

    def _tell_of_lost_fields(self) -> None:
        if lost := self.draft.lost_fields:
            text = f"The code no longer has {', '.join(lost)}, so the next save drops the values."
            self.journal.add(f'{text} A renamed field needs was="old_name".', logging.WARNING)
