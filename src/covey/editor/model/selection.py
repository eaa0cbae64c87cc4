"""What is selected."""

from covey import Entity
from covey.editor.model.stage import Stage


class Selection:
    """The scene's own entities are kept by key, so they stay selected on the next stage."""

    def __init__(self) -> None:
        self.chosen: list[str | Entity] = []

    def entities(self, stage: Stage) -> list[Entity]:
        found = [
            stage.entities.get(each) if isinstance(each, str) else each for each in self.chosen
        ]
        return [each for each in found if each is not None and stage.world.is_alive(each)]

    def choose(self, stage: Stage, entity: Entity | None, *, toggles: bool = False) -> None:
        new = [] if entity is None else [stage.keys.get(entity, entity)]
        if not toggles:
            self.chosen = new
        elif new and new[0] in self.chosen:
            self.chosen.remove(new[0])
        else:
            self.chosen += new

    def forget_spawned(self) -> None:
        self.chosen = [each for each in self.chosen if isinstance(each, str)]
