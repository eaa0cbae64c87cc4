import copy
import gc
import pickle
import subprocess
import sys

import pytest

from covey import (
    App,
    Commands,
    CompileError,
    Component,
    Event,
    EventWriter,
    Local,
    Mut,
    Query,
    Res,
    Resource,
    Update,
    World,
    batch,
    compiled,
)
from covey.ecs.handle import Handle
from covey.ecs.holders import held_handles

WALK = Handle._of_path("walk.png")
RUN = Handle._of_path("run.png")


class Skin(Component):
    flag: bool = False
    image: Handle[str] | None = None


class Art(Resource):
    image: Handle[str]


class Memory(Resource):
    image: Handle[str] | None = None


class Shown(Event):
    number: int
    image: Handle[str]


def test_a_handle_is_its_path_in_every_process():
    source = "from covey.ecs.handle import Handle; print(Handle._of_path('walk.png')._id)"
    assert int(subprocess.check_output([sys.executable, "-c", source])) == WALK._id != RUN._id
    assert Handle._of_path("walk.png") is WALK is copy.deepcopy(WALK)
    assert pickle.loads(pickle.dumps(WALK)) is WALK
    assert (repr(WALK), repr(Handle._counted(3))) == ("Handle('walk.png')", "Handle(#3)")


def test_a_column_gives_back_the_handle_with_its_path():
    world = World()
    entity = world.spawn(Skin(image=Handle._of_path("gone from python.png")))
    assert world.get(entity, Skin).image.path == "gone from python.png"
    world.spawn_batch(2, batch(Skin, image=[WALK, None]))
    assert [skin.image for skin in world.query(Skin)][1:] == [WALK, None]
    assert Skin.__schema__.object_count == 0


def test_a_path_in_place_of_a_handle_is_refused_with_advice():
    with pytest.raises(TypeError, match=r"Skin.image takes a Handle.*AssetServer.load"):
        Skin(image="walk.png")
    with pytest.raises(TypeError, match="takes a Handle"):
        Art(None)


def test_systems_copy_and_compare_handles(mode):
    @mode
    def dress(art: Res[Art], skins: Query[Mut[Skin]], commands: Commands):
        for skin in skins:
            skin.flag = skin.image == art.image
            if skin.image is None:
                skin.image = art.image
            elif skin.image != RUN:
                skin.image = RUN
            else:
                skin.image = None
        commands.spawn(Skin(True, art.image))

    app = App().insert_resource(Art(WALK)).add_systems(Update, dress)
    app.world.spawn_batch(3, batch(Skin, image=[None, WALK, RUN]))
    app.update(0)
    wanted = [Skin(False, WALK), Skin(True, RUN), Skin(False, None), Skin(True, WALK)]
    assert list(app.world.query(Skin)) == wanted


def test_another_constant_handle_is_another_kernel():
    def dressed_in(handle):
        @compiled
        def dress(skins: Query[Mut[Skin]]):
            for skin in skins:
                skin.image = handle

        world = World()
        world.spawn(Skin())
        world.run_system(dress)
        return world.query(Skin).single().image

    assert [dressed_in(WALK), dressed_in(RUN)] == [WALK, RUN]


def test_compiled_code_cannot_forge_a_handle():
    @compiled
    def forge(skins: Query[Mut[Skin]]):
        for skin in skins:
            skin.image = 7

    with pytest.raises(CompileError, match="takes a Handle"):
        World().run_system(forge)


def is_held(world, number):
    gc.collect()
    return held_handles(world, {number}) == {number}


def test_a_column_holds_a_handle(storage):
    class Worn(Component, storage=storage):
        image: Handle[str]

    world = World()
    number = Handle._of_path("worn.png")._id
    world.spawn_batch(3, Worn(WALK))
    entity = world.spawn(Worn(Handle.from_id(number)))
    assert is_held(world, number)
    world.despawn(entity)
    assert not is_held(world, number)


def test_a_python_reference_or_a_plain_value_holds_a_handle():
    world = World()
    handle = Handle._of_path("template.png")
    number = handle._id
    assert is_held(world, number)
    values = [Skin(), Skin(image=handle), Skin()]
    del handle, values[0], values[-1]
    assert is_held(world, number)
    values.clear()
    assert not is_held(world, number)


def test_a_local_and_an_event_hold_what_compiled_code_put_there():
    @compiled
    def hand_on(art: Res[Art] | None, memory: Local[Memory], shown: EventWriter[Shown]):
        if art is not None:
            memory.image = art.image
        elif (image := memory.image) is not None:
            shown.send(Shown(1, image))
            memory.image = None

    number = Handle._of_path("passed on.png")._id
    app = App().insert_resource(Art(Handle.from_id(number))).add_systems(Update, hand_on)
    app.update(0)
    app.world.remove_resource(Art)
    held = []
    for _ in range(3):
        held.append(is_held(app.world, number))
        app.update(0)
    assert held == [True, True, False]
