"""A hero swings a sword once, and goes back to standing. Both are rows of one image.

Output:
    the cell at 0, 16
    the cell at 16, 16
    the cell at 32, 16
    the swing is over
    the cell at 0, 0
    the cell at 16, 0
    the cell at 0, 0
"""

from covey import App, Changed, EventReader, Last, Mut, Query, Res, Update
from covey.assets import Assets
from covey.render import Image
from covey.sprite import Animation, AnimationFinished, Sprite, SpritePlugin, SpriteSheet

app = App().add_plugins(SpritePlugin())
image = app.world.resource(Assets[Image]).add(Image.blank(48, 32))  # or server.load("hero.png")
sheets = app.world.resource(Assets[SpriteSheet])
stand = sheets.add(SpriteSheet.from_grid(image, 16, columns=3, rows=2, frames=[0, 1]))
swing = sheets.add(SpriteSheet.from_grid(image, 16, columns=3, rows=2, frames=[3, 4, 5]))


def recover(
    finished: EventReader[AnimationFinished], heroes: Query[tuple[Mut[Sprite], Mut[Animation]]]
) -> None:
    for event in finished:
        print("the swing is over")
        sprite, animation = heroes[event.entity]
        sprite.image = stand
        animation.looping = True


def report(sprites: Query[Sprite, Changed[Sprite]], sheets: Res[Assets[SpriteSheet]]) -> None:
    for sprite in sprites:
        if sheet := sheets.get(stand if sprite.image == stand else swing):
            frame = sheet.frames[sprite.frame]
            print(f"the cell at {frame.x}, {frame.y}")


app.add_systems(Update, recover).add_systems(Last, report)
app.world.spawn(Sprite(swing), Animation(looping=False))
for _ in range(7):
    app.update(0.1)
