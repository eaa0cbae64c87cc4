"""Moving the records that no world owns, as those in a list, to the classes that replace theirs."""

import gc
from collections.abc import Iterable
from typing import Any

from covey.ecs._core import Record, has_owner
from covey.ecs.record_type import is_record_type
from covey.reloading.conversion import Conversion
from covey.reloading.descriptors import DescriptorsChange
from covey.reloading.edit import Edit
from covey.reloading.instances import reachable
from covey.reloading.references import replace_references
from covey.reloading.refusal import ReloadError
from covey.reloading.set_aside import ONE_ROW


class LooseRecordsChange:
    """Making it exchanges them wherever they are held, which a failed reload takes back."""

    def __init__(self, edit: Edit, descriptors: DescriptorsChange) -> None:
        self._edit, self._descriptors = edit, descriptors
        self._misfits: dict[int, tuple[Record, ReloadError]] = {}
        self._notes: dict[int, tuple[Record, list[str]]] = {}
        classes = {old for old, new in edit.replaced.items() if is_record_type(new)}
        found = [each for each in gc.get_objects() if type(each) in classes] if classes else []
        waiting = [each for each in found if isinstance(each, Record) and not has_owner(each)]
        while news := self._convert(waiting):  # One may fit only once those in its fields do.
            olds = [each for each in waiting if id(each) in news]
            waiting = [each for each in waiting if id(each) not in news]
            replace_references(olds, list(news.values()), edit.undo)

    def check(self, stored: Iterable[object]) -> None:
        """Only those matter that the game keeps, and not a constant that has been made again."""
        if self._misfits or self._notes:
            for value in reachable(stored, self._edit.edited_parts):
                if id(value) in self._misfits:
                    raise self._misfits[id(value)][1]
                self._edit.notes += self._notes.get(id(value), (None, []))[1]

    def _convert(self, records: list[Any]) -> dict[int, Record]:
        news, aside = {}, self._edit.objects_aside
        self._misfits.clear()
        for record in records:
            old, new = type(record), self._edit.replaced[type(record)]
            columns = self._descriptors.columns_of_record(record, new)
            try:
                conversion = Conversion(old, new, columns, ONE_ROW, aside.of(record) or [])
            except ReloadError as error:
                self._misfits[id(record)] = record, error
                continue
            news[id(record)] = conversion.first
            aside.put(record, conversion.asides)
            if conversion.notes:
                self._notes[id(conversion.first)] = conversion.first, conversion.notes
        return news
