"""The game's own state, of every kind that lies outside components."""

from covey import (
    Added,
    Changed,
    Commands,
    Coroutines,
    DespawnOnExit,
    Entity,
    EventReader,
    EventWriter,
    First,
    FixedUpdate,
    Local,
    Mut,
    OnAdd,
    OnEnter,
    OnExit,
    OnRemove,
    Query,
    Random,
    Removed,
    Res,
    ResMut,
    Startup,
    System,
    Time,
    Timer,
    Update,
    Vec2,
    World,
    compiled,
    in_state,
    on_timer,
    wait_frames,
    wait_seconds,
    wait_until,
)
from covey.scripting import Script
from covey.sprite import Gizmos
from covey.transform import Transform
from covey.tween import tween

from .model import Alarm, Count, Ledger, Phase, Ping, Purse, Spin, Tag


def count_runs(count: Local[Count], history: Local[list[int]], ledger: ResMut[Ledger]):
    count.runs += 1
    history.append(count.runs)
    ledger.note("locals", count.runs, history[-3:])


def earn(purse: ResMut[Purse], random: ResMut[Random], pings: EventWriter[Ping]):
    purse.coins.append(random.integer(0, 100))
    purse.largest = max(purse.largest, purse.coins[-1])
    pings.send(Ping(None, ("earned", str(purse.largest))))


def hear_early(pings: EventReader[Ping], ledger: ResMut[Ledger]):
    ledger.note("events of the last frame", list(pings))


def hear_in_steps(pings: EventReader[Ping], ledger: ResMut[Ledger]):
    ledger.note("events in steps", list(pings))


def watch_tags(
    added: Query[Entity, Added[Tag]],
    changed: Query[tuple[Entity, Tag], Changed[Tag]],
    removed: Removed[Tag],
    ledger: ResMut[Ledger],
):
    ledger.note("changes", list(added), list(changed), list(removed))


@compiled
def spin(time: Res[Time], random: ResMut[Random], spinners: Query[Mut[Spin]], commands: Commands):
    for each in spinners:
        each.angle += each.speed * time.delta
    if random.random() < 0.05:
        commands.spawn(Tag(7))


class Metronome(System):
    def __init__(self):
        self.timer, self.beats = Timer(0.07), []

    def start(self, world: World):
        self.marker = world.spawn(Tag(1))

    def update(self, time: Res[Time], ledger: ResMut[Ledger]):
        self.beats += [time.frame] * self.timer.tick(time.delta)
        ledger.note("class system", self.marker, self.beats)


class Sentry(Script, requires=Transform):
    alarms: int = 0

    async def start(self, ledger: ResMut[Ledger]):
        self.observe(Alarm, self.on_alarm)
        while True:
            ledger.note("script", self.entity, self.alarms)
            await tween(self.get(Transform), "y", 10.0 * self.alarms, 0.1)

    def on_alarm(self, alarm: Alarm):
        self.alarms += alarm.level

    def fixed_update(self, time: Res[Time], pings: EventReader[Ping]):
        self.get(Transform).x += time.delta * len(list(pings))

    def stop(self, pings: EventWriter[Ping]):
        pings.send(Ping(self.entity, ("stopped",)))


async def leg(place, number):
    await tween(place, "x", 15.0 * number, 0.06)
    await wait_frames(number)
    return place.x


async def wander(world, entity):
    ledger, time, visited = world.resource(Ledger), world.resource(Time), []
    for number in range(1, 4):
        visited.append(await leg(world.get(entity, Transform), number))
        ledger.note("coroutine", entity, visited)
    await wait_until(lambda: time.frame % 3 == 0)
    await wait_seconds(0.05)
    world.send(Ping(entity, ("arrived",)))


async def listen(world, voice):
    while not voice.done:
        world.resource(Ledger).note("voice", voice.position)
        await wait_frames()


def outline(time: Res[Time], gizmos: ResMut[Gizmos]):
    gizmos.circle(Vec2(time.elapsed * 20, 20), 8)


def note_alarm(alarm: Alarm, count: Local[Count], ledger: ResMut[Ledger]):
    count.runs += alarm.level
    ledger.note("observer made in play", count.runs)


def note_new_tag(added: OnAdd[Tag], ledger: ResMut[Ledger]):
    ledger.note("OnAdd", added.entity)


def note_lost_tag(removed: OnRemove[Tag], ledger: ResMut[Ledger]):
    ledger.note("OnRemove", removed.entity)


def light_lamp(commands: Commands):
    commands.spawn(Tag(2), DespawnOnExit(Phase.NIGHT))


def greet_night(pings: EventWriter[Ping]):
    pings.send(Ping(None, ("dusk",)))


def start_clock(world: World, coroutines: Coroutines):
    async def tick():
        while True:
            await wait_seconds(0.11)
            world.trigger(Alarm(1))

    coroutines.start(tick())


def plugin(app):
    app.insert_resource(Purse()).init_state(Phase.DAY)
    app.world.observe(OnAdd[Tag], note_new_tag)
    app.world.observe(OnRemove[Tag], note_lost_tag)
    app.add_systems(Startup, start_clock)
    app.add_systems(First, hear_early).add_systems(First, watch_tags)
    app.add_systems(FixedUpdate, hear_in_steps).add_systems(FixedUpdate, spin)
    app.add_systems(FixedUpdate, outline)
    app.add_systems(Update, count_runs, run_if=in_state(Phase.DAY))
    app.add_systems(Update, earn, run_if=on_timer(0.05)).add_systems(Update, Metronome)
    app.add_systems(OnEnter(Phase.NIGHT), light_lamp).add_systems(OnExit(Phase.DAY), greet_night)
