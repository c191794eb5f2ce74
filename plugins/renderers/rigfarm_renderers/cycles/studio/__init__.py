"""What runs inside Blender.

It is imported there as the package `studio`, with Blender's own Python (3.10 or later) and NumPy 1. So it imports
nothing of Rigfarm's, and its modules import each other relatively. Only `wire` is also imported outside.
"""
