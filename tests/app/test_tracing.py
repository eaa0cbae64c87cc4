from covey import (
    App,
    Changed,
    Commands,
    Component,
    Entity,
    Mut,
    Query,
    Update,
    chain,
)
from covey.app.tracing import Tracer


class Age(Component):
    frames: int = 0


def create_app(mode):
    @mode
    def grow(cells: Query[Mut[Age]]) -> None:
        for age in cells:
            age.frames += 1

    @mode
    def divide(commands: Commands, cells: Query[tuple[Entity, Age], Changed[Age]]) -> None:
        for entity, age in cells:
            if age.frames == 2:
                commands.despawn(entity)
                commands.spawn(Age())
                commands.spawn(Age())

    def never() -> bool:
        return False

    def held_back() -> None: ...

    app = App().add_systems(Update, chain(grow, divide))
    app.world.spawn(Age())
    return app.add_systems(Update, held_back, run_if=never, after=divide)


def test_a_tracer_sees_each_step_and_changes_no_result(mode):
    plain, traced = create_app(mode), create_app(mode)
    seen = []

    def changed(cells: Query[Age, Changed[Age]]) -> int:
        return len(cells)

    class Watcher(Tracer):
        def before(self, task):
            self.was_due = task.is_due
            traced.world.run_system(changed)

        def after(self, task):
            assert task.has_run == self.was_due
            seen.append((task.runner.cursor.name, task.has_run, traced.world.run_system(changed)))

        def after_commands(self, task):
            seen.append(("commands", len(traced.world)))

    traced._schedules.tracers.append(Watcher())
    for _ in range(10):
        seen.clear()
        plain.update(0.01)
        traced.update(0.01)
        assert traced.world.checksum() == plain.world.checksum()
    assert seen == [
        ("grow", True, 16),
        ("divide", True, 0),
        ("commands", 32),
        ("never", True, 0),
        ("held_back", False, 0),
    ]
