"""What is wrong with a body, a collider or a joint."""

from covey import CoveyError, Entity

LARGEST = 1e9


class PhysicsError(CoveyError):
    """An entity has a value that cannot be simulated. It is left out until that is mended."""

    entity: Entity | None = None


class BadValueError(ValueError):
    """The cause of a PhysicsError, from code that does not know the entity."""
