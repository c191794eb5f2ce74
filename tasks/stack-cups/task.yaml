# DataFarm's cup stacking. The cups differ in their print, so that the pictures tell the order.
version: 1
instruction: Put the green cup in the blue cup, then put the red cup in the green cup.
objects:
  cup_a: {kind: cup, at: [0, -0.21], color: [0.78, 0.2, 0.17]}
  cup_b: {kind: cup, at: [0, 0.21], color: [0.2, 0.55, 0.32]}
  cup_c: {kind: cup, at: [0, 0], color: [0.16, 0.38, 0.68]}
axes:
  objects:
    cup_a: &paper
      mass: {range: [0.006, 0.008], reason: Cups of one size come in several weights of paper.}
    cup_b: *paper
  lift: {range: [0.06, 0.1], reason: Operators do not all carry at one height.}
  tempo: {range: [0.9, 1.1], reason: Progress should be read from the pictures and not from the clock.}
  wording:
    reason: People ask for one thing in many ways.
    choices:
      - Put the green cup in the blue cup, then put the red cup in the green cup.
      - Stack the cups in the blue one, green first and red on top.
      - Nest the green cup in the blue cup, and then the red cup in the green one.
