"""ModelRoot, and what the engine notes on the entities that come from models."""

from typing import ClassVar

from covey import Component, Entity, Event, field
from covey.assets import Handle
from covey.gltf.model import Model
from covey.plugin import did_you_mean
from covey.render import Visibility
from covey.transform import Transform


class ModelNodes(Component, category="Models"):
    """The entities that a ModelRoot has spawned, by name: `nodes["Head"]`. Until then, none."""

    _is_derived: ClassVar[bool] = True

    _model: Handle[Model] | None = None
    _digest: int = 0  # of the version that was spawned
    _entities: dict[str, Entity] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the nodes, with each parent before its children."""
        return tuple(self._entities)

    def get(self, name: str) -> Entity | None:
        """Return the entity of a node, or None if no node of that name has been spawned."""
        return self._entities.get(name)

    def __contains__(self, name: object) -> bool:
        return name in self._entities

    def __getitem__(self, name: str) -> Entity:
        if name in self._entities:
            return self._entities[name]
        if self._model is None:
            raise LookupError(
                f"There is no node {name!r}, since the model has not been spawned yet. "
                "Observe ModelSpawned, or use get, which gives None until then."
            )
        advice = did_you_mean(str(name), self._entities) or " ModelNodes.names lists them."
        raise LookupError(f"{self._model.path!r} has no node {name!r}.{advice}")


class ModelRoot(Component, requires=(Transform, Visibility, ModelNodes), category="Models"):
    """Spawns a model below its entity once that has loaded, and anew when it reloads."""

    _plugin: ClassVar[str] = "GltfPlugin"

    model: Handle[Model] | None = field(default=None, tooltip="None is for no model.")


class ModelMember(Component, name="covey.ModelMember"):
    """A ModelRoot has spawned it, so scenes leave it out."""

    _is_derived: ClassVar[bool] = True
    _marks_spawned: ClassVar[bool] = True


class ModelSpawned(Event):
    """Triggered once all the entities of a model are there. `entity` has the ModelRoot."""

    entity: Entity
    nodes: ModelNodes
