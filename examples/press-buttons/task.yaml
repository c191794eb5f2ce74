# Three quiz buttons. With a scene, --bind puts them where the real ones stood: see docs/scenes.md.
version: 1
instruction: Press the pink, the blue and the green button.
objects:
  pink: &button {kind: button, case: round, width: 0.085, height: 0.028, travel: 0.006, mass: 0.12, friction: 0.9,
                 case_color: [0.8, 0.84, 0.85], color: [0.85, 0.42, 0.58], at: [0.03, 0.15]}
  blue: {<<: *button, color: [0.05, 0.42, 0.75], at: [0.05, 0]}
  green: {<<: *button, color: [0.5, 0.7, 0.3], at: [-0.05, -0.14]}
variation: {xy: 0.04}
axes:
  objects:
    pink: &spring
      resistance: {range: [2, 4], reason: Springs differ from one button to the next.}
    blue: *spring
    green: *spring
  tempo: {range: [0.9, 1.1], reason: Progress should be read from the pictures and not from the clock.}
  wording:
    reason: People ask for one thing in many ways.
    choices:
      - Press the pink, the blue and the green button.
      - Press all three buttons.
      - Push each of the buttons once.
