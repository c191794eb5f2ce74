"""From what a person did to what an arm does: their grasps, their paths, and where they set things down."""
