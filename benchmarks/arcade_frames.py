"""Moving sprites in arcade, one frame per line of input. It prints each frame's nanoseconds.

The usual way is `SpriteList.update()`. The tuned one is a loop over arcade's lightest sprites.
The draw call itself is not timed, since a software OpenGL shades vertices within it.
"""

import gc
import json
import os
import sys
import time


def main() -> None:
    os.environ["ARCADE_HEADLESS"] = "1"
    import arcade
    import PIL.Image

    given = json.loads(input())
    window = arcade.Window(1280, 720)
    texture = arcade.Texture(PIL.Image.new("RGBA", (given["side"],) * 2, "white"))
    sprites = arcade.SpriteList()
    moving = []
    for x, y, speed_x, speed_y in given["bodies"]:
        if given["is_tuned"]:
            sprite = arcade.BasicSprite(texture, center_x=x, center_y=y)
            moving.append((sprite, speed_x, speed_y))
        else:
            sprite = arcade.Sprite(texture, center_x=x, center_y=y)
            sprite.velocity = speed_x / 60, speed_y / 60  # arcade's is per sixtieth of a second.
        sprites.append(sprite)
    gc.disable()
    print("null", flush=True)
    for line in sys.stdin:
        if json.loads(line) == "positions":
            answer: object = list(zip(*(sprite.position for sprite in sprites), strict=True))
        else:
            start, delta = time.perf_counter_ns(), given["delta"]
            if not given["is_tuned"]:
                sprites.update(delta)
            for sprite, speed_x, speed_y in moving:
                x, y = sprite.position
                sprite.position = x + speed_x * delta, y + speed_y * delta
            sprites.write_sprite_buffers_to_gpu()
            answer = time.perf_counter_ns() - start
            sprites.draw()
            window.ctx.finish()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
