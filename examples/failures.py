"""An isolated system is logged, loses its commands, and is disabled after three failures.

Output:
    attempt in frame 1
    attempt in frame 2
    attempt in frame 3
    5 frames, 0 entities
"""

from covey import App, Commands, Res, Time, Update


def faulty(time: Res[Time], commands: Commands) -> None:
    print("attempt in frame", time.frame)
    commands.spawn()
    raise ValueError("no luck")


app = App(on_error="isolate").add_systems(Update, faulty)
for _ in range(5):
    app.update(1 / 60)
print(app.world.resource(Time).frame, "frames,", len(app.world), "entities")
