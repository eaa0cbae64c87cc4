"""The App and its frame. The public names are in `covey`."""

__all__: list[str] = []
