"""Running and jumping. CharacterController does the colliding, and this gives it its feel."""

from covey import App, EventWriter, FixedUpdate, Mut, Query, Res, Time, Vec2, in_state
from covey.demos.platformer.model import Act, Cue, Game, Happened, Hero
from covey.input import Actions
from covey.physics import CharacterController, PhysicsSet
from covey.transform import Transform

GRIP, AIR_GRIP = 1100.0, 750.0  # How fast its speed changes
COYOTE_TIME = 0.1  # A jump still works this long after it has left a ledge,
JUMP_BUFFER = 0.12  # and this long before it lands.
JUMP_CUT = 0.45  # The share of its rise that is left when the button is let go
TOP_FALL_SPEED = 340.0


def control_hero(
    time: Res[Time],
    actions: Res[Actions[Act]],
    events: EventWriter[Happened],
    heroes: Query[tuple[Mut[Hero], Mut[CharacterController], Transform]],
) -> None:
    for hero, legs, place in heroes:
        run, rise = legs.velocity
        grip = (GRIP if legs.on_ground else AIR_GRIP) * time.delta
        run += max(-grip, min(actions.value(Act.RUN) * hero.speed - run, grip))

        if actions.just_pressed(Act.JUMP):
            hero.wants_jump_until = time.elapsed + JUMP_BUFFER
        has_footing = legs.air_time < COYOTE_TIME and not hero.is_jumping
        if time.elapsed < hero.wants_jump_until and has_footing:
            rise, hero.wants_jump_until, hero.is_jumping = hero.jump_speed, 0.0, True
            hero.can_cut_jump = True
            events.send(Happened(Cue.JUMP, place.position))
        elif hero.can_cut_jump and not (rise > 0 and actions.held(Act.JUMP)):
            rise, hero.can_cut_jump = min(rise, rise * JUMP_CUT), False

        if actions.just_pressed(Act.DROP):
            legs.drop_through = True
        velocity = Vec2(run, max(rise, -TOP_FALL_SPEED))
        if velocity != legs.velocity:  # Even an equal value would count as a change.
            legs.velocity = velocity


def land(
    events: EventWriter[Happened], heroes: Query[tuple[Mut[Hero], CharacterController, Transform]]
) -> None:
    """The controller has lost its speed by the time that it lands, so the hero keeps a note."""
    for hero, legs, place in heroes:
        if not legs.on_ground:
            hero.fall_speed = -legs.velocity.y
        elif hero.fall_speed or hero.is_jumping:
            if hero.fall_speed > 120:
                events.send(Happened(Cue.LAND, place.position))
            hero.fall_speed, hero.is_jumping = 0.0, False


def plugin(app: App) -> None:
    app.add_systems(
        FixedUpdate, control_hero, run_if=in_state(Game.PLAYING), in_set=PhysicsSet.MOVEMENT
    )
    app.add_systems(FixedUpdate, land, in_set=PhysicsSet.CONTACTS)
