"""The systems that bring the MeshRenderer up to date with the game's world, and draw it."""

from covey import App, Changed, Entity, Or, Query, Res, ResMut, With, Without, World
from covey.assets import AssetServer
from covey.mesh.camera import Camera3D
from covey.mesh.components import Mesh3D, MorphWeights, Skin
from covey.mesh.drawing.lights import AmbientRow, PointRow, SpotRow, SunRow
from covey.mesh.drawing.renderer import CameraRow, DeformedRow, MeshRenderer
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

    def start_meshes(world: World) -> None:
        world.insert_resource(MeshRenderer(server, world.resource(Textures)))

    track_drawn(app.world, Mesh3D)
    app.world.add_extension(_Rewinding(drawing.world))
    app.add_systems(Extract, extract_3d_cameras, before=extract_views, order=-1000)
    app.add_systems(Extract, extract_meshes, extract_3d_lights, after=extract_views)
    drawing.add_systems(RenderStartup, start_meshes, order=-1000)
    drawing.add_systems(Render, draw_meshes, after=draw_background, before=draw_sprites)


class _Rewinding(Rewindable):
    """A new epoch has rewound the stamps, so they do not tell what it has changed."""

    def __init__(self, drawing: World) -> None:
        self._drawing = drawing

    def rewind(self, captured: object) -> None:
        if self._drawing.has_resource(MeshRenderer):
            self._drawing.resource(MeshRenderer).mark_stale()


def extract_3d_cameras(
    render: Res[RenderWorld],
    cameras: Query[CameraRow],
    changed: Query[CameraRow, CameraChanges],
) -> None:
    renderer, frame = render.world.resource(MeshRenderer), render.frame
    if len(changed) or not len(cameras) == len(renderer.settings) == len(frame.custom_projections):
        renderer.read_cameras(cameras, frame)


def extract_meshes(
    render: Res[RenderWorld],
    meshes: Query[tuple[Mesh3D, GlobalTransform, InheritedVisibility]],
    skinned: Query[DeformedRow, With[Skin]],
    morphed: Query[DeformedRow, With[MorphWeights], Without[Skin]],
    placed: Query[GlobalTransform],
    cameras: Query[Entity, With[Camera3D]],
) -> None:
    renderer = render.world.resource(MeshRenderer)
    batch, pairs = renderer.batch, renderer.pairs
    edits = pairs.surfaces.revision
    batch.is_stale |= pairs.drop_outdated()
    batch.revision += pairs.surfaces.revision - edits  # A mask's values shape its shadow.
    batch.sync(meshes, pairs)
    renderer.poses.begin(placed)
    for query in (skinned, morphed):
        for row in query:
            renderer.deform(row)
    if not len(cameras) and len(meshes) and all(each.camera is None for each in render.frame.views):
        renderer.errors.report("There are meshes, but no camera to see them. Spawn a Camera3D.")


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
    renderer = render.world.resource(MeshRenderer)
    count = len(ambient) + len(suns) + len(points) + len(spots)
    if count != renderer.light_count or any(
        map(len, (new_ambient, new_suns, new_points, new_spots))
    ):
        renderer.batch.revision += renderer.lights.read(ambient, suns, points, spots)
        renderer.light_count = count


def draw_meshes(renderer: ResMut[MeshRenderer], view: Res[View]) -> None:
    """In Render: draws what a Camera3D sees, over its background."""
    renderer.draw(view)
