# DataFarm's drawer task.
version: 1
instruction: Open the top drawer, put the red block in it, and close the drawer.
objects:
  cabinet: {kind: cabinet, at: [0.13, -0.04]}
  block: {kind: block, at: [-0.02, 0.23]}
