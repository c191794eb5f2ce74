"""Probes: short trials that each say whether one thing about a rig is right, and if not, which field to change."""
