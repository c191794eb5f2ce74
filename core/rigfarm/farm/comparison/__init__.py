"""Farms side by side: how well each one's pictures follow the physics, and how real they look."""
