"""`--remote`: letting other programs read and change the game."""

from covey import App
from covey.cli.reporting import CommandError, tell
from covey.remote import Remote, RemoteError, RemotePlugin


def serve(app: App, port: int | None, no_token: bool) -> None:
    """An option that is given counts for more than the setting of the game's own plugin."""
    if not app.world.has_resource(Remote):
        RemotePlugin().build(app)  # A reload would miss it among the game's plugins.
    remote = app.world.resource(Remote)
    if port is not None:
        remote._port = port
    if no_token:
        remote._drop_token()
    try:
        tell(f"Remote access is at {remote.listen()}")
    except RemoteError as error:
        raise CommandError(str(error)) from None
