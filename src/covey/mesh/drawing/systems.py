"""The systems that bring the Studio up to date with the game's world, and draw it."""

from covey import App, Changed, Entity, Or, Query, Res, ResMut, With, Without, World
from covey.assets import AssetServer
from covey.mesh.camera import Camera3D
from covey.mesh.components import Mesh3D, MorphWeights, Skin
from covey.mesh.drawing.lamps import AmbientRow, PointRow, SpotRow, SunRow
from covey.mesh.drawing.studio import CameraRow, DeformedRow, Studio
from covey.mesh.lights import AmbientLight, DirectionalLight, PointLight, SpotLight
from covey.mesh.projection import CameraChanges
from covey.plugin import Rewindable
from covey.render import Extract, InheritedVisibility, Render, RenderStartup, RenderWorld, View
from covey.render.drawing import Textures, extract_views, track_drawn
from covey.sprite import draw_sprites
from covey.sprite.drawing import draw_background
from covey.transform import GlobalTransform


def add_drawing(app: App) -> None:
    server, drawing = app.world.resource(AssetServer), app.sub_app("render")

    def start_studio(world: World) -> None:
        world.insert_resource(Studio(server, world.resource(Textures)))

    track_drawn(app.world, Mesh3D)
    app.world.add_extension(_Rewinding(drawing.world))
    app.add_systems(Extract, extract_3d_cameras, before=extract_views, order=-1000)
    app.add_systems(Extract, extract_meshes, extract_3d_lights, after=extract_views)
    drawing.add_systems(RenderStartup, start_studio, order=-1000)
    drawing.add_systems(Render, draw_meshes, after=draw_background, before=draw_sprites)


class _Rewinding(Rewindable):
    """A new epoch has rewound the stamps, so they do not tell what it has changed."""

    def __init__(self, drawing: World) -> None:
        self._drawing = drawing

    def rewind(self, captured: object) -> None:
        if self._drawing.has_resource(Studio):
            self._drawing.resource(Studio).mark_stale()


def extract_3d_cameras(
    render: Res[RenderWorld],
    cameras: Query[CameraRow],
    changed: Query[CameraRow, CameraChanges],
) -> None:
    studio, frame = render.world.resource(Studio), render.frame
    if len(changed) or not len(cameras) == len(studio.settings) == len(frame.custom_projections):
        studio.read_cameras(cameras, frame)


def extract_meshes(
    render: Res[RenderWorld],
    meshes: Query[tuple[Mesh3D, GlobalTransform, InheritedVisibility]],
    skinned: Query[DeformedRow, With[Skin]],
    morphed: Query[DeformedRow, With[MorphWeights], Without[Skin]],
    placed: Query[GlobalTransform],
    cameras: Query[Entity, With[Camera3D]],
) -> None:
    studio = render.world.resource(Studio)
    batch, pairs = studio.batch, studio.pairs
    edits = pairs.surfaces.revision
    batch.is_stale |= pairs.drop_outdated()
    batch.revision += pairs.surfaces.revision - edits  # A mask's values shape its shadow.
    batch.sync(meshes, pairs)
    studio.poses.begin(placed)
    for query in (skinned, morphed):
        for row in query:
            studio.deform(row)
    if not len(cameras) and len(meshes) and all(each.camera is None for each in render.frame.views):
        studio.errors.report("There are meshes, but no camera to see them. Spawn a Camera3D.")


def extract_3d_lights(
    render: Res[RenderWorld],
    ambient: Query[AmbientRow],
    suns: Query[SunRow],
    points: Query[PointRow],
    spots: Query[SpotRow],
    new_ambient: Query[AmbientRow, Or[Changed[AmbientLight], Changed[InheritedVisibility]]],
    new_suns: Query[
        SunRow,
        Or[Changed[DirectionalLight], Changed[GlobalTransform], Changed[InheritedVisibility]],
    ],
    new_points: Query[
        PointRow, Or[Changed[PointLight], Changed[GlobalTransform], Changed[InheritedVisibility]]
    ],
    new_spots: Query[
        SpotRow, Or[Changed[SpotLight], Changed[GlobalTransform], Changed[InheritedVisibility]]
    ],
) -> None:
    studio = render.world.resource(Studio)
    count = len(ambient) + len(suns) + len(points) + len(spots)
    if count != studio.light_count or any(map(len, (new_ambient, new_suns, new_points, new_spots))):
        studio.batch.revision += studio.lights.read(ambient, suns, points, spots)
        studio.light_count = count


def draw_meshes(studio: ResMut[Studio], view: Res[View]) -> None:
    """In Render: draws what a Camera3D sees, over its background."""
    studio.draw(view)
