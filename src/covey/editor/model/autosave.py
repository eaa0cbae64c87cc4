"""Keeping the recovery file up to date with the draft."""

import logging
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from covey import SceneError
from covey.editor.model.draft import Draft
from covey.editor.model.history import UndoStep
from covey.editor.model.journal import ConsoleLog
from covey.editor.model.recovery import Recovery, RecoveryWriter, remove_recovery

SECONDS_BETWEEN_WRITES = 1.0


class Autosave:
    """It writes on a thread of its own. A failure is a warning in the console, and never raises."""

    def __init__(self, game: Path, journal: ConsoleLog, *, is_enabled: bool) -> None:
        self.is_enabled = is_enabled
        self.problem = ""
        """Why the last write has failed, if it has."""
        self._game, self._journal = game, journal
        self._thread = ThreadPoolExecutor(1, "covey-autosave")
        self._writer: RecoveryWriter | None = None
        self._writing: Future[None] | None = None
        self._followed: tuple[Draft, int] | None = None  # the revision that needs no more writes
        self._next_write = -math.inf
        self._restored: set[Path] = set()

    def update(self, draft: Draft) -> None:
        """Begin a write if one is due. Call it in each frame; it does not wait for the disk."""
        if self._writing is None or self._writing.done():
            self._finish_write()
            if not draft.is_changed or time.monotonic() >= self._next_write:
                self._follow(draft)

    def flush(self, draft: Draft) -> None:
        """Return once all unsaved work is on the disk, or `problem` says why it is not."""
        self._finish_write()
        self._follow(draft)
        self._finish_write()

    def discard(self, draft: Draft) -> None:
        """Remove the recovery file. Only a further change of the draft makes a new one."""
        self._finish_write()
        self._followed, self.problem = (draft, draft.revision), ""
        self._remove_restored()
        if (writer := self._writer) is not None:
            self._writer = None
            writer.close()
            self._remove(writer.file)

    def take_over(self, recovery: Recovery, step: UndoStep | None) -> None:
        """The step has restored this work, whose file goes once this editor's own is written.

        Undoing the step puts the file back, since to look at the work is not to discard it.
        """
        self._supersede(recovery.file)
        if step is None:
            return
        undo_edit, redo_edit = step.undo, step.redo

        def undo() -> None:
            undo_edit()
            self._restored.discard(recovery.file)
            try:
                recovery.put_back()
            except SceneError as error:
                self._journal.add(f"Only Redo has the restored work now. {error}", logging.WARNING)

        def redo() -> None:
            redo_edit()
            self._supersede(recovery.file)

        step.undo, step.redo = undo, redo

    def close(self, draft: Draft) -> None:
        """Write what is unsaved, and leave it for the next editor to offer."""
        self.flush(draft)
        self.is_enabled = False
        self._thread.shutdown()
        if self._writer is not None:
            self._writer.close()

    def _supersede(self, file: Path) -> None:
        self._finish_write()
        self._restored.add(file)
        self._followed, self._next_write = None, -math.inf

    def _follow(self, draft: Draft) -> None:
        if not self.is_enabled or self._followed == (draft, draft.revision):
            return
        if not draft.is_changed:
            self.discard(draft)
            return
        self._writer = self._writer or RecoveryWriter(draft.path, self._game)
        self._writing = self._thread.submit(self._writer.write, draft.snapshot())
        self._followed = draft, draft.revision
        self._next_write = time.monotonic() + SECONDS_BETWEEN_WRITES

    def _finish_write(self) -> None:
        if self._writing is None:
            return
        error, self._writing = self._writing.exception(), None
        if error is None:
            self._remove_restored()
            if self.problem:
                self._journal.add("Autosave works again.")
        else:
            self._followed = None
            if not self.problem:
                text = f"Autosave has failed, so save the scene yourself. {error}"
                self._journal.add(text, logging.WARNING)
        self.problem = "" if error is None else str(error) or repr(error)

    def _remove_restored(self) -> None:
        while self._restored:
            self._remove(self._restored.pop())

    def _remove(self, file: Path) -> None:
        try:
            remove_recovery(file)
        except SceneError as error:
            self._journal.add(str(error), logging.WARNING)
