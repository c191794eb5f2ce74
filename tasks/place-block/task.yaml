version: 1
instruction: Put the red block in the bowl.
objects:
  block: {kind: block, at: [-0.02, -0.15]}
  bowl: {kind: bowl, at: [0, 0.05]}
