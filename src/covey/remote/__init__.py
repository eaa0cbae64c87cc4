"""Reading and changing a running game from another program. See docs/tools/remote.md."""

from covey.remote.errors import RemoteError
from covey.remote.plugin import Remote, RemotePlugin

__all__ = ["Remote", "RemoteError", "RemotePlugin"]
