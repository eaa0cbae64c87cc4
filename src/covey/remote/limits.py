"""What one HTTP request may take. docs/tools/remote.md states these."""

LARGEST_HEAD = 16 << 10
LARGEST_BODY = 1 << 20
MOST_CONNECTIONS = 16
TRANSFER_SECONDS = 5.0
"""For the whole request to arrive, and again for the whole answer to be taken."""
MOST_CALLS = 100
MOST_VALUES = 100_000
"""Numbers, texts and so on, which all its calls together read from the world or write to it."""
BYTES_PER_VALUE = 32
"""Long texts and arrays count by their size."""
ROWS_PER_TABLE = 5
"""Starting on a table takes about as long as reading this many of its rows."""
MOST_STEPS = 10_000
SLICE_SECONDS = 0.05
"""Once calls have taken this much of the game's thread, the rest wait for the next frame."""
LONGEST_MESSAGE = 1000
