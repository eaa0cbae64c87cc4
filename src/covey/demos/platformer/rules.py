"""What happens when the hero touches things. Each is a sensor, which only the hero sets off."""

import math

from covey import (
    App,
    Commands,
    EventReader,
    EventWriter,
    FixedUpdate,
    Mut,
    Query,
    Res,
    ResMut,
    State,
    Time,
    Vec2,
    With,
    chain,
    in_state,
)
from covey.demos.platformer.hero import land
from covey.demos.platformer.model import (
    HEARTS,
    Beacon,
    Campfire,
    Cue,
    Ember,
    Enemy,
    Game,
    Happened,
    Hazard,
    Hero,
    Progress,
)
from covey.physics import CharacterController, ContactBegan, PhysicsSet
from covey.render import Visibility
from covey.transform import Interpolated, Transform

BOUNCE = 250.0
KNOCK_BACK = Vec2(170, 170)
SAFE_SECONDS = 1.5


def collect_embers(
    commands: Commands,
    progress: ResMut[Progress],
    contacts: EventReader[ContactBegan],
    events: EventWriter[Happened],
    embers: Query[Transform, With[Ember]],
) -> None:
    for contact in contacts:
        if (place := embers.get(contact.first)) is not None:
            progress.embers += 1
            commands.despawn(contact.first)
            events.send(Happened(Cue.EMBER, place.position))


def meet_dangers(
    commands: Commands,
    time: Res[Time],
    progress: ResMut[Progress],
    contacts: EventReader[ContactBegan],
    events: EventWriter[Happened],
    enemies: Query[Enemy],
    hazards: Query[Hazard],
    places: Query[Transform],
    heroes: Query[tuple[Mut[Hero], Mut[CharacterController], Mut[Transform], Mut[Interpolated]]],
) -> None:
    for contact in contacts:
        if contact.second not in heroes:
            continue
        hero, legs, place, smoothing = heroes[contact.second]
        here, has_fallen_in = place.position, contact.first in hazards
        if (enemy := enemies.get(contact.first)) is not None:
            there = Vec2(places[enemy.body].x, places[enemy.body].y)
            if hero.fall_speed > 0 and here.y > there.y + 2:
                progress.stomps += 1
                legs.velocity = Vec2(legs.velocity.x, BOUNCE)
                commands.despawn(enemy.body)
                events.send(Happened(Cue.STOMP, there))
                continue
            if time.elapsed < hero.safe_until:
                continue
            legs.velocity = Vec2(math.copysign(KNOCK_BACK.x, here.x - there.x), KNOCK_BACK.y)
        elif not has_fallen_in:
            continue

        progress.hearts -= 1
        progress.hurts += 1
        hero.safe_until = time.elapsed + SAFE_SECONDS
        events.send(Happened(Cue.HURT, here))
        if has_fallen_in or progress.hearts == 0:
            progress.hearts = progress.hearts or HEARTS
            place.position = progress.camp
            legs.velocity = Vec2()
            smoothing.skip()


def reach_fires(
    game: State[Game],
    progress: ResMut[Progress],
    contacts: EventReader[ContactBegan],
    events: EventWriter[Happened],
    campfires: Query[tuple[Campfire, Transform]],
    flames: Query[Mut[Visibility]],
    beacons: Query[Beacon],
) -> None:
    for contact in contacts:
        if contact.first in beacons:
            game.set(Game.ENDING)
        elif contact.first in campfires:
            campfire, place = campfires[contact.first]
            if not flames[campfire.flame].visible:
                flames[campfire.flame].visible = True
                progress.camp, progress.hearts = Vec2(place.x + 14, place.y + 8), HEARTS
                events.send(Happened(Cue.CAMP, Vec2(place.x, place.y + 6)))


def count_time(time: Res[Time], progress: ResMut[Progress]) -> None:
    progress.seconds += time.delta


def plugin(app: App) -> None:
    app.add_systems(
        FixedUpdate,
        chain(collect_embers, meet_dangers, reach_fires, count_time),
        run_if=in_state(Game.PLAYING),
        after=land,
        in_set=PhysicsSet.CONTACTS,
    )
