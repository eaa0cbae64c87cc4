"""A plugin packs a resource and a system, and takes settings.

Output:
    3
    2
    1
    exit code 0
"""

from dataclasses import dataclass

from covey import App, AppExit, EventWriter, ResMut, Resource, Update


class Countdown(Resource):
    frames: int


def count_down(countdown: ResMut[Countdown], exits: EventWriter[AppExit]) -> None:
    print(countdown.frames)
    countdown.frames -= 1
    if countdown.frames == 0:
        exits.send(AppExit())


@dataclass
class CountdownPlugin:
    frames: int

    def build(self, app: App) -> None:
        app.insert_resource(Countdown(self.frames)).add_systems(Update, count_down)


print("exit code", App().add_plugins(CountdownPlugin(frames=3)).run())
