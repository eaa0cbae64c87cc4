"""Drawing: images, cameras, visibility, and the app that renders."""

from covey.render.camera import Camera, Camera2D, ClearColor, Scaling
from covey.render.follow import Follow
from covey.render.frame import RenderFrame, View
from covey.render.gpu import Gpu, GpuError
from covey.render.image import Image
from covey.render.inheritance import propagate_visibility
from covey.render.plugin import RenderPlugin
from covey.render.schedules import (
    Extract,
    Render,
    RenderBegin,
    RenderFinish,
    RenderStartup,
    RenderSubmit,
    RenderWorld,
)
from covey.render.screenshots import screenshot
from covey.render.visibility import (
    SCREEN_LAYER,
    Anchor,
    InheritedVisibility,
    Parallax,
    ScreenAnchor,
    Unlit,
    Visibility,
)

__all__ = [
    "SCREEN_LAYER",
    "Anchor",
    "Camera",
    "Camera2D",
    "ClearColor",
    "Extract",
    "Follow",
    "Gpu",
    "GpuError",
    "Image",
    "InheritedVisibility",
    "Parallax",
    "Render",
    "RenderBegin",
    "RenderFinish",
    "RenderFrame",
    "RenderPlugin",
    "RenderStartup",
    "RenderSubmit",
    "RenderWorld",
    "Scaling",
    "ScreenAnchor",
    "Unlit",
    "View",
    "Visibility",
    "propagate_visibility",
    "screenshot",
]
