# DataFarm's drawer task.
version: 1
instruction: Open the top drawer, put the red block in it, and close the drawer.
objects:
  cabinet: {kind: cabinet, at: [0.13, -0.04]}
  block: {kind: block, at: [-0.02, 0.23]}
axes:
  layout:
    choices: {block on the left: {}, block on the right: {cabinet: [0.13, 0.04], block: [-0.02, -0.23]}}
    reason: Each arm should learn both to pull and to carry.
  objects:
    cabinet:
      resistance: {range: [0.5, 2], reason: Wooden runners stick more on some days than on others.}
    block:
      size: {range: [0.85, 1.15], reason: The jaws should close on what they find and not to one width.}
  lift: {range: [0.06, 0.1], reason: Operators do not all carry at one height.}
  tempo: {range: [0.9, 1.1], reason: Progress should be read from the pictures and not from the clock.}
  start_pose: {range: [0, 0.08], reason: A real arm is never left quite at home.}
  wording:
    reason: People name every step, or only the outcome.
    choices:
      - Open the top drawer, put the red block in it, and close the drawer.
      - Put the red block in the top drawer and shut it.
      - Put the red cube away in the upper drawer.
