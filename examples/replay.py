"""A run is recorded and replayed, and a change to the game shows in the frame where it matters.

Output:
    recorded: x = 3.0
    replayed: x = 3.0
    with another speed, frame 3 differs
"""

import tempfile
from pathlib import Path

from covey import App, Res, ResMut, Resource, Time, Update
from covey.input import InputPlugin, InputQueue, Key, Keyboard
from covey.replay import ReplayError, record, replay


class Player(Resource):
    x: float = 0.0


def create_app(speed: float = 10.0) -> App:
    def walk(time: Res[Time], keys: Res[Keyboard], player: ResMut[Player]) -> None:
        if keys.held(Key.RIGHT):
            player.x += speed * time.delta

    return App().add_plugins(InputPlugin()).insert_resource(Player()).add_systems(Update, walk)


def main(path: Path) -> None:
    with create_app() as app, record(app, path):
        for frame in range(1, 6):
            if frame == 3:
                app.world.resource(InputQueue).press(Key.RIGHT)
            app.update(0.1)
        print(f"recorded: x = {app.world.resource(Player).x}")

    with create_app() as app:
        replay(app, path)
        print(f"replayed: x = {app.world.resource(Player).x}")

    with create_app(speed=11.0) as app:
        try:
            replay(app, path)
        except ReplayError as error:
            print(f"with another speed, frame {error.frame} differs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "run.replay")
