"""What all the readers of a save's logic share.

A part that no longer fits the game is named in the log, and costs nothing else.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from covey import CoveyError, World
from covey.ecs._core import Record, assign
from covey.plugin import field_values
from covey.reflect.descriptor import DESCRIPTORS, Mutable
from covey.reflect.errors import ConversionError, refusals
from covey.reflect.graph_decoder import GraphDecoder
from covey.resumable import NotResumable
from covey.scene.saves.addresses import RunningGame
from covey.scene.saves.logic import Logic, Systems

_log = logging.getLogger("covey")


@dataclass
class LogicContext:
    file: str
    logic: Logic
    game: RunningGame
    decoder: GraphDecoder
    is_of_running_game: bool

    @property
    def world(self) -> World:
        return self.game.world

    @property
    def systems(self) -> Systems:
        return self.logic.systems

    def _read(self, plain: Any) -> Any:
        return self.decoder.whole(plain, Any)

    def _record(self, kind: type, plain: Any) -> Any:
        record = DESCRIPTORS[kind].read(plain, Any, self.decoder)
        self.decoder.finish()
        return record

    @contextmanager
    def _guarded(self, subject: str) -> Iterator[None]:
        try:
            with refusals():
                yield
                self.decoder.commit()
        except (ConversionError, CoveyError, NotResumable, RecursionError) as problem:
            self._leave_out(subject, problem)

    def _leave_out(self, subject: str, cause: object) -> None:
        _log.warning("In %s: %s left out. %s", self.file, subject, cause)


def fill_like(target: Any, source: Any) -> None:
    """Give an object the contents of another of its class. A record keeps its transient fields."""
    descriptor = DESCRIPTORS[type(target)]
    if source is target or type(source) is not type(target):
        return
    if isinstance(target, Record):
        for each, item in zip(
            vars(type(target))["__schema__"].fields, field_values(source), strict=True
        ):
            if not each.options.transient:
                assign(target, each.name, item)
    elif isinstance(descriptor, Mutable):
        descriptor.fill(target, descriptor.split(source))
