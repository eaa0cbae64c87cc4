"""A coroutine blinks a lamp, and ends with the lamp's entity.

Output:
    on
    off
    on
    stopped
"""

from covey import App, Commands, Coroutines, Entity, Startup, wait_seconds


async def show(word: str) -> None:
    print(word)
    await wait_seconds(0.5)


async def blink() -> None:
    try:
        while True:
            await show("on")
            await show("off")
    finally:
        print("stopped")


async def burn_out(commands: Commands, lamp: Entity) -> None:
    await wait_seconds(1.25)
    commands.despawn(lamp)


def set_up(commands: Commands, coroutines: Coroutines) -> None:
    lamp = commands.spawn()
    coroutines.start(blink(), scope=lamp)
    coroutines.start(burn_out(commands, lamp))


app = App().add_systems(Startup, set_up)
for _ in range(12):
    app.update(0.25)
