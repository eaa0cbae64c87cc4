"""Components, entities, storage, queries and systems. The public names are in `covey`."""

__all__: list[str] = []
