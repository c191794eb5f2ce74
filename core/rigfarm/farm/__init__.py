"""Running attempts on many cores, and keeping what they give.

Nothing is imported here: workers are started before the coordinator's heavy imports, so that the two overlap.
"""
