"""What is selected."""

from covey import Entity
from covey.editor.model.preview import Preview


class EntitySelection:
    """The scene's own entities are kept by key, so they stay selected on the next preview."""

    def __init__(self) -> None:
        self.chosen: list[str | Entity] = []

    def entities(self, preview: Preview) -> list[Entity]:
        found = [
            preview.entities.get(each) if isinstance(each, str) else each for each in self.chosen
        ]
        return [each for each in found if each is not None and preview.world.is_alive(each)]

    def choose(self, preview: Preview, entity: Entity | None, *, toggles: bool = False) -> None:
        new = [] if entity is None else [preview.keys.get(entity, entity)]
        if not toggles:
            self.chosen = new
        elif new and new[0] in self.chosen:
            self.chosen.remove(new[0])
        else:
            self.chosen += new

    def forget_spawned(self) -> None:
        self.chosen = [each for each in self.chosen if isinstance(each, str)]
