"""Hearts, the count of embers, and notices. They are children of the camera."""

from covey import App, Mut, Query, Res, Time, Update
from covey.demos.platformer.effects import pose_hero
from covey.demos.platformer.model import Heart, Hud, Notice, Progress
from covey.sprite import Sprite
from covey.text import Text


def show_hearts(progress: Res[Progress], hearts: Query[tuple[Heart, Mut[Sprite]]]) -> None:
    for heart, sprite in hearts:
        frame = 0 if heart.number < progress.hearts else 1
        if sprite.frame != frame:
            sprite.frame = frame


def show_texts(
    time: Res[Time],
    progress: Res[Progress],
    notice: Res[Notice],
    huds: Query[Hud],
    texts: Query[Mut[Text]],
) -> None:
    news = notice.text if time.elapsed < notice.until else ""
    if time.paused:
        news = f"Paused. {news}" if news else "Paused"
    for hud in huds:
        for label, value in ((hud.count, str(progress.embers)), (hud.notice, news)):
            if texts[label].value != value:
                texts[label].value = value


def plugin(app: App) -> None:
    app.insert_resource(Notice())
    app.add_systems(Update, show_hearts, show_texts, after=pose_hero)
