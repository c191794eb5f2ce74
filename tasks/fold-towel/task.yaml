# DataFarm's towel folding. The towel lies near the robot, so that its far edge is within reach.
version: 1
instruction: Fold the towel in half with both arms, then fold it in half again.
objects:
  towel: {kind: towel, at: [-0.04, 0]}
