version: 1
instruction: Put the red block in the bowl.
objects:
  block: {kind: block, at: [-0.02, -0.15]}
  bowl: {kind: bowl, at: [0, 0.05]}
axes:
  objects:
    block:
      mass: {range: [0.02, 0.04], reason: Pine and beech blocks look alike under their paint.}
      friction: {range: [0.5, 0.7], reason: Paint is slicker when it is new.}
  aim: {range: [0.01, 0.03], reason: A policy that has never seen a miss cannot put its own right.}
  lift: {range: [0.06, 0.1], reason: Operators do not all carry at one height.}
  tempo: {range: [0.9, 1.1], reason: Progress should be read from the pictures and not from the clock.}
  start_pose: {range: [0, 0.08], reason: A real arm is never left quite at home.}
  wording:
    reason: People ask for one thing in many ways.
    choices:
      - Put the red block in the bowl.
      - Place the red block in the bowl.
      - Pick up the red block and set it in the bowl.
      - Move the red cube into the bowl.
