"""Moving cubes in pygfx, one frame per line of input. It prints each frame's nanoseconds.

Each cube is an object of its own. They share their geometry and their material.
"""

import gc
import json
import sys
import time


def main() -> None:
    import pygfx

    given = json.loads(input())
    target = pygfx.Texture(dim=2, size=(1280, 720, 1), format="rgba8unorm")
    renderer = pygfx.WgpuRenderer(target, pixel_ratio=1, ppaa="none")
    scene = pygfx.Scene()
    camera = pygfx.PerspectiveCamera(45, 16 / 9, depth_range=(1, 10_000))
    camera.local.z = given["distance"]
    scene.add(pygfx.AmbientLight(), pygfx.DirectionalLight())
    geometry, material = pygfx.box_geometry(), pygfx.MeshStandardMaterial()
    moving = []
    for x, y, speed_x, speed_y in given["bodies"]:
        cube = pygfx.Mesh(geometry, material)
        cube.local.position = x, y, 0
        scene.add(cube)
        moving.append((cube, speed_x, speed_y))
    gc.disable()
    print("null", flush=True)
    for line in sys.stdin:
        if json.loads(line) == "positions":
            answer: object = [
                [float(each[0].world.position[at]) for each in moving] for at in (0, 1)
            ]
        else:
            start, delta = time.perf_counter_ns(), given["delta"]
            for cube, speed_x, speed_y in moving:
                x, y, z = cube.local.position
                cube.local.position = x + speed_x * delta, y + speed_y * delta, z
            renderer.render(scene, camera)
            answer = time.perf_counter_ns() - start
            renderer.device._poll_wait()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
