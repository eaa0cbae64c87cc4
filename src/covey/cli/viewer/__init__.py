"""`covey view`."""
