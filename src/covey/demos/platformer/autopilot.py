"""A player for headless runs. It holds a gamepad, and the game cannot tell it from a person."""

from covey import (
    App,
    Headless,
    Query,
    Res,
    ResMut,
    Update,
    Vec2,
    With,
    in_state,
    on_timer,
    resource_exists,
)
from covey.demos.platformer.model import SENSORS, Enemy, Game, Hero, Raft
from covey.input import Gamepads, InputQueue, PadAxis, PadButton
from covey.physics import BoxCollider, CharacterController, Physics
from covey.transform import Transform

TAKE_OFFS = 130, 416, 1162, 1248, 1334  # It jumps at these values of x, as well as at walls.
REACH = BoxCollider(Vec2(20, 20))


def play(
    physics: Res[Physics],
    pads: Res[Gamepads],
    pad: ResMut[InputQueue],
    heroes: Query[tuple[CharacterController, Transform], With[Hero]],
    rafts: Query[tuple[Raft, Transform]],
    enemies: Query[Enemy],
) -> None:
    legs, place = heroes.single()
    run = 1.0
    for raft, deck in rafts:
        is_aboard = legs.ground is not None and rafts.get(legs.ground) is not None
        if is_aboard and abs(place.x - deck.x) < 24:
            run = float(place.x < deck.x or 0.46 < raft.phase < 0.6)
        elif -40 < place.x - raft.home.x < -30 and 0.03 < raft.phase < 0.96:
            run = 0.0
    if run != pads.axis(PadAxis.LEFT_X):
        pad.move_axis(PadAxis.LEFT_X, run)

    ahead = Vec2(place.x + 40, place.y)
    sensors = physics.overlapping(REACH, ahead, mask=SENSORS, sensors=True)
    is_threatened = any(sensor in enemies for sensor in sensors)
    is_at_take_off = any(0 < place.x - x < 12 for x in TAKE_OFFS)
    if pads.held(PadButton.SOUTH):
        if legs.velocity.y <= 0:
            pad.release(PadButton.SOUTH)
    elif run and legs.on_ground and (legs.on_wall or is_threatened or is_at_take_off):
        pad.press(PadButton.SOUTH)


def play_again(pad: ResMut[InputQueue]) -> None:
    pad.tap(PadButton.BACK)


def plugin(app: App) -> None:
    headless = resource_exists(Headless)
    app.add_systems(Update, play, run_if=(headless, in_state(Game.PLAYING)))
    app.add_systems(
        Update, play_again, run_if=(headless, in_state(Game.FINISHED), on_timer(50)), after=play
    )
