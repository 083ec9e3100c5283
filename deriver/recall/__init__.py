"""Finding the lessons that matter now. Hooks call this, so it needs only the standard library."""
