"""A script gives one entity behaviour of its own: hooks, a coroutine and an observer.

Output:
    guard on duty
    guard turns at 20
    guard is hit at 10
    guard off duty
"""

from covey import App, Event, Res, Time, f32, wait_seconds
from covey.scripting import Script, ScriptPlugin
from covey.transform import Transform


class Hit(Event):
    pass


class Patrol(Script, requires=Transform):
    speed: f32 = 50.0

    async def start(self) -> None:
        print("guard on duty")
        self.observe(Hit, self.on_hit, entity=self.entity)
        while True:
            await wait_seconds(0.75)
            self.speed = -self.speed
            print(f"guard turns at {self.get(Transform).x:g}")

    def update(self, time: Res[Time]) -> None:
        self.get(Transform).x += self.speed * time.delta

    def on_hit(self, hit: Hit) -> None:
        print(f"guard is hit at {self.get(Transform).x:g}")
        self.world.despawn(self.entity)

    def stop(self) -> None:
        print("guard off duty")


with App().add_plugins(ScriptPlugin()) as app:
    guard = app.world.spawn(Patrol(speed=20))
    for _ in range(6):
        app.update(0.25)
    app.world.trigger(Hit(), guard)
