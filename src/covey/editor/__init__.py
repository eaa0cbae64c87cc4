"""The editor behind `covey edit`. It needs the extra `editor`, and no game imports it."""

__all__: list[str] = []
