"""What the renderers that drive someone else's engine share: an episode as plain triangles, and settings."""
