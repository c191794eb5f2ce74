"""From a person's video to a Scene, and to what was done in it."""
