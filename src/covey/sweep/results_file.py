"""The file of a sweep's results, which is also all that it needs to resume."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from covey.assets.text_files import searchable_text
from covey.plugin import replacing
from covey.sweep.formats import FORMATS, Row
from covey.sweep.plan import SweepPlan
from covey.sweep.results import Result, SweepError, label_of
from covey.sweep.table import STAMP_LENGTH, columns_of, fingerprint_in, lines_of, result_of, row_of
from covey.tooling.files import FileInUse, locked

_ADVICE = "It was left as it is. Write to another file, or delete it to start again."


class ResultsFile:
    """Rows are appended as they arrive. Any other change replaces the file in one step."""

    def __init__(self, path: Path, plan: SweepPlan, fingerprint: str) -> None:
        if path.suffix.lower() not in FORMATS:
            raise SweepError(f"Cannot write {path}: its name must end in .csv or .jsonl.")
        self._name, self._path = path, path.resolve()
        self._format = FORMATS[path.suffix.lower()]
        self._plan, self._fingerprint = plan, fingerprint
        self._columns: list[str] = []
        self._appending: TextIO | None = None

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Keep other sweeps out. It also shows, before any run, that the folder can be written."""
        with contextlib.ExitStack() as stack:
            try:
                with self._writing():
                    stack.enter_context(locked(self._path))
            except FileInUse:
                raise SweepError(
                    f"Another sweep is writing {self._name}. Wait for it, or use another file."
                ) from None
            stack.callback(self._close)
            yield

    def read(self) -> dict[int, Result]:
        """The runs that have succeeded before, by number."""
        found = {}
        for row in self._rows():
            result = result_of(row, self._plan.parameters)
            if (number := self._plan.number_of(result)) is None:
                raise SweepError(
                    f"{self._name} has the run with {label_of(result)}, which is not in this "
                    f"sweep. {_ADVICE}"
                )
            if result.error is None:
                found[number] = result
        return found

    def add(self, result: Result, results: dict[int, Result]) -> None:
        """`results` are all so far, with the new one."""
        row = row_of(result, self._fingerprint)
        with self._writing():
            if self._appending is None or not row.keys() <= set(self._columns):
                self.write(results)
                self._appending = self._path.open("a", encoding="utf-8", newline="")
            else:
                self._appending.write(self._format.line(row, self._columns))
                self._appending.flush()

    def write(self, results: dict[int, Result]) -> None:
        ordered = [results[number] for number in sorted(results)]
        self._columns = columns_of(ordered, self._fingerprint)
        self._close()
        with (
            self._writing(),
            replacing(self._path) as new,
            new.open("w", encoding="utf-8", newline="") as file,
        ):
            file.writelines(lines_of(ordered, self._format, self._fingerprint))

    def _rows(self) -> Iterator[Row]:
        every = re.split(r"\r\n|\r|\n", self._text())
        lines = [(n, line) for n, line in enumerate(every, 1) if line.strip(' \t,;"\0')]
        if not lines:
            return
        try:
            read, has_header = self._format.reader(lines[0][1])
            if not has_header and "stamp" not in read(lines[0][1]):
                raise ValueError(lines[0])
        except ValueError:
            raise SweepError(
                f"{self._name} does not begin as a sweep's results do. {_ADVICE}"
            ) from None
        for index, (number, line) in enumerate(lines[has_header:]):
            try:
                row = read(line)
            except ValueError:
                row = {}
            fingerprint = fingerprint_in(row)
            if fingerprint == self._fingerprint:
                yield row
            elif fingerprint is not None:
                raise SweepError(
                    f"{self._name} has the results of other code, data or settings (the frames, "
                    "or the names of the parameters), or of another version of Covey. Data is each "
                    f"file or folder beside the game whose name is a string in its code. {_ADVICE}"
                )
            elif number < len(every) or not index or len(str(row.get("stamp"))) >= STAMP_LENGTH:
                if bad := [at for at, text in (lines[0], (number, line)) if "\ufffd" in text]:
                    raise SweepError(
                        f"Line {bad[0]} of {self._name} has a byte that is not valid UTF-8. Save "
                        "the file as UTF-8. It was left as it is."
                    )
                raise SweepError(
                    f"Line {number} of {self._name} is not as the sweep wrote it: a value or a "
                    f"column has been changed, as when a spreadsheet rounds numbers. {_ADVICE}"
                )
            # Otherwise it is a last line that was cut short, and its run is done again.

    def _text(self) -> str:
        try:
            data = self._path.read_bytes()
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise SweepError(f"Cannot read {self._name}: {error.strerror}.") from None
        # A kill can cut the last line within a letter. Any other bad byte fails its row's stamp.
        return searchable_text(data)

    def _close(self) -> None:
        if self._appending is not None:
            with contextlib.suppress(OSError):  # Each line was flushed, or its error reported.
                self._appending.close()
            self._appending = None

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SweepError(f"Cannot write {self._name}: {error.strerror}.") from None
