"""Writing a .covey file. docs/state/save-format.md has the format."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from covey import Entity, Name, SceneError, World
from covey.app.output_files import write_atomically
from covey.ecs._core import Part, Table
from covey.ecs.external import is_lasting, is_lasting_resource
from covey.ecs.record_type import is_record_type
from covey.reflect.columns import Layout
from covey.reflect.errors import ConversionError
from covey.scene.loading.migration import Stored
from covey.scene.loading.payload import INDEX
from covey.scene.loading.registry import check_names, resource_names
from covey.scene.saves.container import DamagedSaveError, Packer
from covey.scene.saves.header import check_limits
from covey.scene.saves.logic_writer import LogicWriter
from covey.scene.saves.redirects import SaveRedirects
from covey.scene.saves.resuming import Resumption
from covey.scene.saves.stand_ins import drop_superseded, is_stand_in
from covey.scene.saves.startup_rerun import StartupRerun
from covey.scene.saves.storing import Storer, allocator_of, describe_class, sparse_tables
from covey.scene.saves.summary import PngSource, about, png_for
from covey.scene.saves.unknown_data import UnknownData

_log = logging.getLogger("covey")


def write_save(
    world: World, path: Path, summary: Any = None, picture: PngSource | bytes | bool = False
) -> None:
    world._check_idle()
    if world.extension(StartupRerun).is_under_way:
        return
    drop_superseded(world)
    try:
        thumbnail = png_for(world, picture)
        with world.extension(Resumption).with_due_scene():
            logic = LogicWriter(world)
            writer = _Writer(world, path, logic)
            header = writer.header()
            while logic.encoder.begin_again():
                writer = _Writer(world, path, logic)
                header = writer.header()
        check_limits(header)
        writer.packer.put_first(thumbnail, logic.encoder.table)
        header |= {"shared": len(logic.encoder.table), **about(world, summary, thumbnail)}
        pieces = writer.packer.pieces(header)
    except (DamagedSaveError, ValueError) as problem:
        raise SceneError(f"Cannot save {path}. {problem}") from None
    write_atomically(world.extension(SaveRedirects).to_write(path), pieces)
    for (_, cause), place in logic.encoder.left_out.items():
        _log.warning("%s was saved without a value in %s. %s", path, place, cause)


def entity_in_errors(world: World, entity: int) -> str:
    name = world.try_get(Entity(entity), Name)
    return f"{Entity(entity)}" + (f" ({name.value!r})" if name is not None else "")


def _check_can_be_loaded(part: Part) -> None:
    for each in part.component.__schema__.fields if len(part.table) else ():
        if each.options.transient and not each.options.has_default:
            cause = "It is transient and has no default, so it could not be loaded. Give it one."
            raise ConversionError(cause, f".{each.name}")


class _Writer:
    """The order of the calls to the packer is that of the file."""

    def __init__(self, world: World, path: Path, logic: LogicWriter) -> None:
        self.packer = Packer()
        self._world = world
        self._path = path
        self._storer = Storer(logic.encoder)
        self._logic = logic
        self._types: dict[type, tuple[int, Layout]] = {}

    def header(self) -> dict[str, Any]:
        world = self._world
        slots = {k: s for k, s in world._slots.items() if is_record_type(k) and is_lasting(k)}
        resources = {kind: slot.value for kind, slot in slots.items() if slot.value is not None}
        filled = [c for c, s in world._stores.items() if any(len(p.table) for p in s.parts)]
        check_names(c for c in (*filled, *resources) if is_lasting(c) and not is_stand_in(c))
        sets = [table for table in sparse_tables(world) if is_lasting(table.parts[0].component)]
        names = {k: name for k, name in resource_names(world).items() if is_lasting_resource(k)}
        present = [kind for kind in names if world._slots[kind].value is not None]
        check_names((kind for kind in present if not is_stand_in(kind)), names.__getitem__)
        missed = {name for kind, name in names.items() if not is_stand_in(kind)}
        header = {
            "tables": [self._table(table) for table in world._tables[1:]],
            "sets": [self._table(table) for table in sets],
            "resources": [self._resource(value) for value in resources.values()],
            "absent": sorted(missed - {names[kind] for kind in present}),
            "ids": self._ids(),
        }
        self.packer.json([self._logic.plain()])
        described = [each for _, each in self._types.values()]
        return {"types": described, "assets": sorted(self._storer.paths.values()), **header}

    def _number_of(self, cls: type) -> tuple[int, Layout]:
        if cls not in self._types:
            described = describe_class(cls, self._logic.game.place_of_class(cls) or "")
            if cls in self._world.extension(UnknownData).unconverted:
                described["is_misfit"] = True  # Or else it would fail the load.
            self._types[cls] = len(self._types), described
        return self._types[cls]

    def _table(self, table: Table) -> dict[str, Any]:
        """Empty ones too, since the order of tables is that of queries."""
        self.packer.array(table.entities())
        numbers, stamped = [], []
        for part in (part for part in table.parts if is_lasting(part.component)):
            numbers.append(self._part(part))
            stamped += numbers[-1:] if part.stamps else []
            for stamps in part.stamps[:2]:
                self.packer.array(stamps[: len(table)])
        return {"types": numbers, "count": len(table), "stamped": stamped}

    def _part(self, part: Part) -> int:
        number, described = self._number_of(part.component)

        def owner_of(row: int) -> str:
            return entity_in_errors(self._world, int(part.table.entities()[row]))

        try:
            _check_can_be_loaded(part)
            self._pack(self._storer.of_part(part, described, owner_of))
        except ConversionError as problem:
            owner = owner_of(problem.row or 0)
            raise self._error(
                f"{part.component.__name__}{problem.within} of {owner}", problem
            ) from None
        return number

    def _resource(self, value: Any) -> int:
        number, described = self._number_of(type(value))
        try:
            self._pack(self._storer.of_record(value, described))
        except ConversionError as problem:
            raise self._error(
                f"the resource {type(value).__name__}{problem.within}", problem
            ) from None
        return number

    def _pack(self, stored: Stored) -> None:
        for described, column in zip(stored.fields, stored.columns, strict=True):
            if not described["leaves"]:
                self.packer.json(column)
            for leaf in column if described["leaves"] else ():
                self.packer.array(leaf)

    def _ids(self) -> dict[str, Any]:
        world, allocator = self._world, allocator_of(self._world, self._logic.pool_keys())
        children = world._hooks.links.in_order()
        for column in (allocator.free, allocator.reserved, children):
            self.packer.array(column)
        for _, _, ids, _ in allocator.pools:
            self.packer.array(ids)
        if world._births is not None:
            births = np.resize(world._births[: world._issued], world._issued)
            births[np.concatenate([[0], allocator.free, allocator.reserved]) & INDEX] = 0
            self.packer.array(births)
        return {
            "free": len(allocator.free),
            "reserved": len(allocator.reserved),
            "children": len(children),
            "pools": [[name, at, len(ids), taken] for name, at, ids, taken in allocator.pools],
            "born": None if world._births is None else allocator.born,
        }

    def _error(self, place: str, problem: ConversionError) -> SceneError:
        return SceneError(f"Cannot save {self._path}. In {place}: {problem.cause}")
