"""Moving the records that no world owns, as those in a list, to the classes that replace theirs."""

import gc
from collections.abc import Iterable
from typing import Any

from covey.plugin import field_values
from covey.reloading.conversion import RowConversion
from covey.reloading.descriptors import DescriptorsChange
from covey.reloading.edit import CodeEdit
from covey.reloading.instances import reachable
from covey.reloading.references import replace_references
from covey.reloading.refusal import ReloadError
from covey.reloading.set_aside import ONE_ROW
from covey.tooling.fields import RecordDescriptor, is_record_type
from covey.tooling.values import Record
from covey.tooling.world import has_owner


class LooseRecordsChange:
    """Making it exchanges them wherever they are held, which a failed reload takes back."""

    def __init__(self, edit: CodeEdit, descriptors: DescriptorsChange) -> None:
        self._edit, self._descriptors = edit, descriptors
        self._unconverted: dict[int, tuple[Record, ReloadError]] = {}
        self._notes: dict[int, tuple[Record, list[str]]] = {}
        classes = {old for old, new in edit.replaced.items() if is_record_type(new)}
        found = [each for each in gc.get_objects() if type(each) in classes] if classes else []
        olds = [each for each in found if not has_owner(each)]
        # A `migrate` may read the records in the fields, so those are filled first.
        olds.sort(key=lambda each: hasattr(edit.replaced[type(each)], "migrate"))
        self._exchange(tuple(olds))

    def check(self, stored: Iterable[object]) -> None:
        """Only those matter that the game keeps, and not a constant that has been made again."""
        if self._unconverted or self._notes:
            for value in reachable(stored, self._edit.edited_parts):
                if id(value) in self._unconverted:
                    raise self._unconverted[id(value)][1]
                self._edit.notes += self._notes.get(id(value), (None, []))[1]

    def _exchange(self, olds: tuple[Any, ...]) -> None:
        """All are exchanged before any is filled, since they may hold each other."""
        edit, aside = self._edit, self._edit.objects_aside
        news = [RecordDescriptor(edit.replaced[type(each)]).blank() for each in olds]
        columns = list(map(self._descriptors.columns_of_record, olds, map(type, news)))
        replace_references(olds, news, edit.undo)
        for old, new, own in zip(olds, news, columns, strict=True):
            try:
                conversion = RowConversion(type(old), type(new), own, ONE_ROW, aside.of(old))
            except ReloadError as error:
                self._unconverted[id(old)] = new, error
                continue
            RecordDescriptor(type(new)).fill(new, field_values(conversion.first))
            aside.put(old, conversion.asides, new)
            if conversion.notes:
                self._notes[id(new)] = new, conversion.notes
        staying = [each for each in olds if id(each) in self._unconverted]
        replace_references([self._unconverted[id(each)][0] for each in staying], staying, edit.undo)
