"""Reading a .covey file into a Payload."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from covey import Entity, World
from covey.assets import Handle
from covey.ecs.external import is_lasting, is_lasting_resource
from covey.ecs.record_type import is_record_type
from covey.reflect.errors import ConversionError, wrong
from covey.reflect.graph_decoder import GraphDecoder
from covey.reflect.unknown import Unknown
from covey.scene.loading.blocks import located_error
from covey.scene.loading.migration import Migrator, Stored, stray_warning
from covey.scene.loading.payload import (
    INDEX,
    NO_IDS,
    Allocator,
    EntityGroup,
    IdMap,
    Ids,
    Payload,
    Rows,
)
from covey.scene.loading.registry import TypeRegistry, name_in_files, place_in_files
from covey.scene.saves.addresses import RunningGame
from covey.scene.saves.container import DamagedSaveError, Unpacker
from covey.scene.saves.header import check_header, converted
from covey.scene.saves.logic import Logic
from covey.scene.saves.logic_reader import LogicReader
from covey.scene.saves.redirects import SaveRedirects
from covey.scene.saves.remainder import Remainder
from covey.scene.saves.stand_ins import StandIns, kept
from covey.scene.saves.unknown_data import UnknownData

_log = logging.getLogger("covey")


def read_save(world: World, path: Path, known: TypeRegistry) -> Payload:
    payload = Payload(str(path), 0, [], describe=lambda entity: repr(Entity(entity)))
    try:
        file = Unpacker(world.extension(SaveRedirects).to_read(path))
        _Reader(file, payload, known, world).read()
    except DamagedSaveError as damage:
        raise payload.error(str(damage)) from None
    except RecursionError:
        raise payload.error("A value in it is nested too deeply.") from None
    except MemoryError:
        raise payload.error("There is not enough memory for it.") from None
    return payload


def _entity_named(ids: IdMap, plain: Any) -> int:
    """A number that no entity can have, as in `Entity(0)`, stays as it is."""
    if type(plain) is not int:
        raise wrong("an entity", plain)
    return ids.one(plain) if 0 < plain < 1 << 63 else plain


def _unknown(what: str) -> str:
    return (
        f"The {what} is not known. It is kept, and will be saved again. To use it, import "
        "its module, or pass its class in types=."
    )


class _Reader:
    def __init__(self, file: Unpacker, payload: Payload, known: TypeRegistry, world: World) -> None:
        check_header(file.header, file.version)
        self._file = file
        self._payload = payload
        self._known = known
        self._world = world
        self._stand_ins = world.extension(StandIns)
        self._shared: list[Any] = []
        self._decoders: dict[IdMap, GraphDecoder] = {}
        payload.handles = [Handle._of_path(path) for path in file.header["assets"]]
        self._paths = {handle._id: str(handle.path) for handle in payload.handles}
        self._migrator = Migrator(self._decoder_for, self._paths)
        payload.warnings = self._migrator.warnings
        self._remainder = payload.remainder = Remainder(
            payload.file, self._decoder_for, self._paths
        )
        self._taken = {
            cls for each in world.extension(UnknownData).remainders for cls in each.stand_ins
        }

    def read(self) -> None:
        payload, header = self._payload, self._file.header
        if self._file.version > 1:
            self._file.array("uint8", header["thumbnail"])
            self._shared = self._file.json(header["shared"])
        groups = [(self._group(table), len(table["types"])) for table in header["tables"]]
        # An empty table only keeps its place in the order, which needs all its types.
        payload.groups = [
            each for each, types in groups if len(each.ids) or len(each.rows) == types
        ]
        payload.extras = [group for group in map(self._group, header["sets"]) if group.rows]
        resources = (self._rows(number, 1, NO_IDS) for number in header["resources"])
        payload.resources = [rows for rows in resources if rows is not None]
        kinds = [cls for cls in self._world._slots if not is_record_type(cls)]
        plain = {name(cls): cls for cls in kinds for name in (name_in_files, place_in_files)}
        absent = (
            self._known.find(name, "resource") or plain.get(name) for name in header["absent"]
        )
        payload.absent = [cls for cls in absent if cls is not None and is_lasting_resource(cls)]
        self._read_ids(header["ids"])
        if self._file.version > 1:
            logic = converted(self._file.json(1)[0], Logic, "logic")
            payload.has_started = logic.has_started
            payload.reader_for = partial(self._logic_reader, logic)
        self._file.finish()

    def _logic_reader(self, logic: Logic, ids: IdMap) -> LogicReader:
        decoder, payload = self._decoder_for(ids), self._payload
        assert isinstance(decoder.program, RunningGame)
        decoder.program.states = logic.systems.states
        return LogicReader(
            payload.file, logic, decoder.program, decoder, payload.is_of_running_game
        )

    def _warn(self, cause: str) -> None:
        """What the systems hold is read after the load has reported its own warnings."""
        if cause not in self._payload.warnings and self._payload.has_warned:
            _log.warning("In %s: %s", self._payload.file, cause)
        self._payload.warnings[cause] = None

    def _note_unknown(self, unknown: Unknown) -> None:
        is_code = unknown._place.endswith(":")
        self._warn(_unknown(unknown._name if is_code else f"class {unknown._name}"))
        if self._payload.has_warned:
            self._world.extension(UnknownData).keep(self._remainder)

    def _decoder_for(self, ids: IdMap) -> GraphDecoder:
        """All that one placing reads goes through one decoder, so that it shares its objects."""
        if ids not in self._decoders:
            self._decoders[ids] = GraphDecoder(
                RunningGame(self._world, self._known),
                self._shared,
                partial(_entity_named, ids),
                Handle._of_path,
                lambda cls, name: self._warn(stray_warning(cls, name)),
                self._warn,
            )
            self._decoders[ids].on_unknown = self._note_unknown
        return self._decoders[ids]

    def _group(self, table: dict[str, Any]) -> EntityGroup:
        ids = self._file.array("int64", table["count"])
        rows = []
        for number in table["types"]:
            rows.append(own := self._rows(number, len(ids), ids))
            if self._file.version > 1 and number in table["stamped"]:
                stamps = (
                    ids,
                    self._file.array("uint32", len(ids)),
                    self._file.array("uint32", len(ids)),
                )
                if own is not None:
                    self._payload.stamps.setdefault(own.cls, []).append(stamps)
        types = self._file.header["types"]
        names = {name for number in table["types"] for name in types[number]["requires"]}
        met = frozenset(filter(None, (self._known.find(name, "component") for name in names)))
        by_class = {each.cls: each for each in rows if each is not None}
        return EntityGroup(ids, list(by_class.values()), met)

    def _rows(self, number: int, count: int, ids: Ids) -> Rows | None:
        described = self._file.header["types"][number]
        columns = [
            [self._file.array(dtype, count) for dtype in each["leaves"]] or self._file.json(count)
            for each in described["fields"]
        ]
        name = described["name"]
        stored = Stored(name, described["version"], described["fields"], count, columns)
        cls = self._known.find(
            name, described["role"], described.get("place") if self._file.version > 1 else None
        )
        if described.get("is_misfit") and count:  # The game saved it beside this very class.
            cls, described = None, {k: v for k, v in described.items() if k != "is_misfit"}
        elif (cls is None and not count) or described.get("is_misfit"):
            return None
        try:
            if cls is None:
                cls = self._stand_ins.class_for(described, self._taken)
                self._remainder.stand_ins += [cls] * (cls not in self._remainder.stand_ins)
                if self._known.find(name, described["role"]) is None:
                    self._warn(_unknown(f"{described['role']} {name}"))
                return kept(stored, cls, self._paths, self._decoder_for)
            if not is_lasting(cls):
                return None
            return self._migrator.fit(stored, cls) if count else Rows(cls, 0)
        except ConversionError as problem:
            raise located_error(self._payload, ids, name, problem) from problem.__cause__

    def _read_ids(self, counts: dict[str, Any]) -> None:
        payload, file = self._payload, self._file
        free, reserved, payload.children = (
            file.array("int64", counts[name]) for name in ("free", "reserved", "children")
        )
        pools = [
            (name, at, file.array("int64", size), taken)
            for name, at, size, taken in counts["pools"]
        ]
        living = [group.ids for group in payload.groups]
        payload.issued = 1 + sum(map(len, (*living, free, reserved)))
        if counts.get("born") is not None:
            payload.births = file.array("uint32", payload.issued)
        payload.allocator = Allocator(free, reserved, pools, counts.get("born") or 0)
        _check_ids(payload, living, payload.allocator)


def _check_ids(payload: Payload, living: list[Ids], allocator: Allocator) -> None:
    """Native code trusts ids, so each index must be there just once, and each use be right."""
    seen = np.zeros(payload.issued, bool)
    for ids in (*living, allocator.free, allocator.reserved):
        indices = ids.view(np.uint32)[0 if np.little_endian else 1 :: 2]
        _require(not len(ids) or (ids.min() > 0 and indices.max() < payload.issued))
        seen[indices] = True
    _require(bool(seen[1:].all()))
    unused = np.concatenate([NO_IDS, *(ids[taken:] for _, _, ids, taken in allocator.pools)])
    if len(unused):
        _require(_are_among(unused, _by_index([allocator.reserved], payload.issued)))
    children = NO_IDS if payload.children is None else payload.children
    if not (len(children) or payload.extras):
        return
    alive = _by_index(living, payload.issued)
    _require(_are_among(children, alive))
    owners: dict[type, list[Ids]] = {extra.rows[0].cls: [] for extra in payload.extras}
    for group in (*payload.groups, *payload.extras):
        for rows in (rows for rows in group.rows if rows.cls in owners):
            owners[rows.cls].append(group.ids)
    _require(all(_are_among(np.concatenate(lists), alive) for lists in owners.values()))


def _by_index(lists: list[Ids], issued: int) -> Ids:
    """Each id at its index, and 0 at all others, of which the last is one."""
    by_index = np.zeros(issued + 1, np.int64)
    for ids in lists:
        by_index[ids & INDEX] = ids
    return by_index


def _are_among(ids: Ids, by_index: Ids) -> bool:
    """And none is there twice."""
    indices = np.minimum(ids & INDEX, len(by_index) - 1)
    seen = np.zeros(len(by_index), bool)
    seen[indices] = True
    return bool(ids.all() and (by_index[indices] == ids).all() and seen.sum() == len(ids))


def _require(holds: bool) -> None:
    if not holds:
        raise DamagedSaveError("It has been altered: its entity ids do not fit together.")
