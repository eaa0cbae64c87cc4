"""Another program pauses a running game, changes it, and steps it. Here that is a thread.

Output:
    spawned, and paused: {'x': 0.0, 'speed': 60.0}
    3 frames later: {'x': 3.0, 'speed': 60.0}
    refused: In Ball: Ball has no field 'sped'. Did you mean 'speed'? Its fields are x, speed.
"""

import json
import threading
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from covey import App, Component, Mut, Query, Res, Time, Update, f32
from covey.remote import Remote, RemotePlugin


class Ball(Component):
    x: f32 = 0.0
    speed: f32 = 0.0


def roll(time: Res[Time], balls: Query[Mut[Ball]]) -> None:
    for ball in balls:
        ball.x += ball.speed * time.delta


def drive(url: str) -> None:
    address = urlsplit(url)  # Its path is the token.

    def call(method: str, **params: Any) -> Any:
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        connection = HTTPConnection(address.netloc)
        connection.request("POST", address.path, body, {"Content-Type": "application/json"})
        reply = json.load(connection.getresponse())
        if "error" in reply:
            print("refused:", reply["error"]["message"])
        return reply.get("result")

    call("covey.pause")
    ball = call("world.spawn_entity", components={"Ball": {"speed": 60}})["entity"]
    rows = call("world.query", data={"components": ["Ball"]})
    print("spawned, and paused:", rows[0]["components"]["Ball"])

    call("covey.step", frames=3)
    found = call("world.get_components", entity=ball, components=["Ball"], strict=True)
    print("3 frames later:", found["Ball"])

    call("world.mutate_components", entity=ball, component="Ball", path="sped", value=1)


if __name__ == "__main__":
    with App().add_plugins(RemotePlugin(port=0)).add_systems(Update, roll) as app:
        client = threading.Thread(target=drive, args=(app.world.resource(Remote).listen(),))
        client.start()
        while client.is_alive():
            app.update()
            client.join(1 / 60)
