"""A Tween component moves a lift up and down, and a coroutine awaits a fade.

Output:
    lift at 50, light at 1
    lift at 100, light at 0.5
    dark
    lift at 50, light at 0
    lift at 0, light at 0
"""

from covey import App, Color, Coroutines, ResMut, Resource, Startup
from covey.transform import Transform
from covey.tween import Ease, Tween, TweenPlugin, tween


class Lamp(Resource):
    color: Color = Color(1, 0.9, 0.6)


async def fade(lamp: Lamp) -> None:
    await tween(lamp, "color.a", 0, seconds=0.5, ease=Ease.LINEAR)
    print("dark")


def switch_off(lamp: ResMut[Lamp], coroutines: Coroutines) -> None:
    coroutines.start(fade(lamp))


app = App().add_plugins(TweenPlugin()).insert_resource(Lamp()).add_systems(Startup, switch_off)
lift = app.world.spawn(Transform(), Tween("Transform.y", 100, 0.5, passes=0, ping_pong=True))
for _ in range(4):
    app.update(0.25)
    height, light = app.world.get(lift, Transform).y, app.world.resource(Lamp).color.a
    print(f"lift at {height:g}, light at {light:g}")
