# DataFarm's cup stacking. The cups differ in their print, so that the pictures tell the order.
version: 1
instruction: Put the green cup in the blue cup, then put the red cup in the green cup.
objects:
  cup_a: {kind: cup, at: [0, -0.21], color: [0.78, 0.2, 0.17]}
  cup_b: {kind: cup, at: [0, 0.21], color: [0.2, 0.55, 0.32]}
  cup_c: {kind: cup, at: [0, 0], color: [0.16, 0.38, 0.68]}
