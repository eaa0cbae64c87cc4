"""What a scene may not exceed. docs/state/scenes.md states these."""

LARGEST_FILE = 256 << 20
DEEPEST_JSON = 256
"""A value may be nested 64 deep, and each of its levels may take three of JSON."""
DEEPEST_PREFAB = 32
MOST_ENTITIES = 1_000_000
"""With all that the instances of prefabs bring."""
LARGEST_EXPANSION = 1 << 30
"""The bytes of a file and its prefabs, with a prefab counted once for each instance."""
