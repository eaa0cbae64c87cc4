"""Looking at the world, and pointing at things in it."""
