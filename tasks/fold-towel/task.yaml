# DataFarm's towel folding. The towel lies near the robot, where the tools can stand upright on it.
version: 1
instruction: Fold the towel in half with both arms, then fold it in half again.
objects:
  towel: {kind: towel, at: [-0.08, 0]}
