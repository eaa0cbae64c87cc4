"""When systems run: order, conditions, time and states. The public names are in `covey`."""

__all__: list[str] = []
