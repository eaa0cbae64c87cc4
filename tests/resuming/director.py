"""The system that does random things with every plugin."""

from covey import ChildOf, Coroutines, Entity, Random, State, Time, Vec2, With, World
from covey.audio import Audio, PlaySound, SoundPlayer
from covey.gltf import AnimationPlayer, ModelRoot
from covey.input import InputQueue, Key
from covey.lighting import Flicker, Occluder2D, PointLight2D, SpotLight2D
from covey.mesh import Mesh3D, PointLight
from covey.particles import ParticleEmitter
from covey.physics import (
    BoxCollider,
    CapsuleCollider,
    CharacterController,
    CircleCollider,
    Collider,
    DistanceJoint,
    HingeJoint,
    RigidBody,
    SliderJoint,
    SpringJoint,
    WeldJoint,
)
from covey.render import Parallax, ScreenAnchor, Visibility
from covey.scene import SceneRoot, Scenes, spawn_prefab
from covey.sprite import Animation, Circle, Sprite
from covey.text import Text
from covey.tilemap import TileColliders, TileMap
from covey.transform import Interpolated, Transform
from covey.tween import Ending, Tween
from covey.ui import Button

from .logic import Sentry, listen, note_alarm, wander
from .model import Alarm, Kit, Phase, Ping, Prop, Spin, Tag

JOINTS = HingeJoint, DistanceJoint, SliderJoint, SpringJoint, WeldJoint


class Director:
    """Each public method is one thing that can happen."""

    def __init__(self, world, coroutines):
        self._world, self._coroutines = world, coroutines
        self._random, self._handles = world.resource(Random), world.resource(Kit).handles

    def _pick(self, choices):
        choices = list(choices)
        return choices[self._random.integer(0, len(choices))]

    def _some(self, kind):
        """One random entity that has the component, or none."""
        found = list(self._world.query(Entity, where=With[kind]))
        return [self._pick(found)] if found else []

    def _place(self):
        return Transform(x=self._random.uniform(-25, 25), y=self._random.uniform(-20, 10))

    def _spawn(self, *components):
        return self._world.spawn(Prop(), self._place(), *components)

    def drop_ball(self):
        body = RigidBody(velocity=Vec2(self._random.uniform(-50, 50), -200))
        surface = Collider(restitution=0.3, report_contacts=True)
        return self._spawn(body, CircleCollider(6), surface, Interpolated(), Circle(6))

    def join_balls(self):
        first, second = self.drop_ball(), self.drop_ball()
        kind, strength = self._pick(JOINTS), self._pick((300, 1e9))
        self._world.insert(first, kind(self._pick((None, first)), second, break_force=strength))

    def add_character(self):
        legs = CharacterController(velocity=Vec2(self._random.uniform(-60, 60), -200))
        self._spawn(legs, BoxCollider(Vec2(8, 12)), Collider(report_contacts=True), Interpolated())

    def move_body(self):
        for entity in self._some(RigidBody):
            self._world.get(entity, Transform).x = self._pick((-20, 0, 20))

    def add_sensor(self):
        self._spawn(CapsuleCollider(Vec2(10, 30)), Collider(sensor=True))

    def spoil_or_mend_body(self):
        for entity in self._some(RigidBody):
            self._world.get(entity, RigidBody).mass = self._pick((0.0, 1.0))

    def spoil_or_mend_shape(self):
        for entity in self._some(CircleCollider):
            self._world.get(entity, CircleCollider).radius = self._pick((0.0, 6.0))

    def add_bad_value(self):
        sound, hinge = self._handles["beep.wav"], HingeJoint(None, None)
        bad = SoundPlayer(sound, pan=9.0), Tween("Transform.w", 1.0, 0.1), CircleCollider(0), hinge
        self._spawn(self._pick(bad))

    def attach_child(self):
        for parent in self._some(Prop):
            self._spawn(ChildOf(parent), Circle(2), Spin())

    def hide_or_show(self):
        for entity in self._some(Prop):
            self._world.insert(entity, Visibility(self._pick((True, False))))

    def despawn(self):
        for entity in self._some(Prop):
            self._world.despawn(entity)

    def add_tween(self):
        self._spawn(Text("Hi", 10), Tween("Transform.x", 30.0, 0.15, ending=self._pick(Ending)))

    def start_coroutine(self):
        entity = self._spawn(Circle(3))
        self._coroutines.start(wander(self._world, entity), scope=entity)

    def animate_sprite(self):
        animation = Animation(looping=self._pick((True, False)))
        self._spawn(Sprite(self._handles["walk.json"], size=Vec2(12, 12)), animation)

    def add_model(self):
        self._spawn(ModelRoot(self._handles["arm.glb"]), AnimationPlayer("Bend", speed=4.0))

    def change_clip(self):
        for entity in self._some(AnimationPlayer):
            player = self._world.get(entity, AnimationPlayer)
            player.play(self._pick(("Bend", "Lift", "Swell")), fade=0.1, looping=False)

    def add_emitter(self):
        settings = {"rate": self._pick((0, 90)), "local": self._pick((True, False))}
        emitter = ParticleEmitter(burst=9, life=0.2, size=4, despawn=True, **settings)
        self._spawn(emitter, Tween("Transform.y", 30.0, 0.3))

    def emit(self):
        for entity in self._some(ParticleEmitter):
            self._world.get(entity, ParticleEmitter).emit(5)

    def light_torch(self):
        self._spawn(self._pick((PointLight2D, SpotLight2D))(radius=40, shadows=True), Flicker())
        self._spawn(Occluder2D(Vec2(4, 4)))

    def add_mesh(self):
        self._spawn(Mesh3D(self._handles["box"]), PointLight(shadows=False), Interpolated())

    def add_backdrop(self):
        self._spawn(Circle(4), self._pick((Parallax(Vec2(0.5, 0.5)), ScreenAnchor(Vec2(1, 1)))))

    def play_sound(self):
        self._spawn(SoundPlayer(self._handles["beep.wav"], looping=self._pick((True, False))))
        self._world.send(PlaySound(self._handles["beep.wav"]))

    def wait_for_sound(self):
        voice = self._world.resource(Audio).play(self._handles["beep.wav"], pitch=0.3)
        self._coroutines.start(listen(self._world, voice))

    def add_button(self):
        self._spawn(Button(Vec2(60, 40), focused=self._pick((True, False))))

    def add_map(self):
        self._spawn(TileMap(self._handles["level.tmx"]), TileColliders(shadows=True))

    def edit_map(self):
        for entity in self._some(TileMap):
            if (tiles := self._world.get(entity, TileMap)).is_loaded:
                tiles.set("ground", 1, 1, self._random.integer(0, 5))

    def add_prefab(self):
        spawn_prefab(self._world, "crate.json", Prop(), self._place())

    def add_scene_root(self):
        self._spawn(SceneRoot(self._handles["crate.json"]))

    def switch_scene(self):
        if self._random.random() < 0.2:
            self._world.resource(Scenes).switch(self._pick(self._world.resource(Scenes)._names))

    def change_state(self):
        self._world.resource(State[Phase]).set(self._pick(Phase))

    def add_script(self):
        self._spawn(Sentry())

    def add_observer(self):
        self._world.observe(Alarm, note_alarm)

    def tag(self):
        for entity in self._some(Prop):
            self._world.insert(entity, Tag(self._random.integer(0, 9)))
            self._world.send(Ping(entity))

    def inject_input(self):
        self._world.resource(InputQueue).tap(Key.SPACE)

    def change_pace(self):
        self._world.resource(Time).scale = self._pick((0.0, 0.5, 1.0, 1.0, 2.0))

    def pause_or_go_on(self):
        self._world.resource(Time).paused = self._pick((True, False, False))


MOVES = [name for name in vars(Director) if not name.startswith("_")]


def system_for(moves):
    def direct(world: World, coroutines: Coroutines):
        director = Director(world, coroutines)
        for _ in range(director._pick((0, 1, 2))):
            getattr(director, director._pick(moves))()

    return direct
