# DataFarm's drum beating. The stick lies on the right, with its tip away from the robot.
version: 1
instruction: Pick up the drumstick, beat the drum three times, and lay the stick down.
objects:
  drum: {kind: drum, at: [0.05, 0.08]}
  stick: {kind: drumstick, at: [0.02, -0.21]}
