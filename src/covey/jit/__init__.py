"""Turns systems into native code. The public name, `compiled`, is in `covey`."""

__all__: list[str] = []
