# DataFarm's weighing. The display lights from the moment that the apple is on the platform.
version: 1
instruction: Put the apple on the scale.
objects:
  apple: {kind: apple, at: [-0.02, -0.17]}
  scale: {kind: scale, at: [0, 0.04]}
axes:
  objects:
    apple:
      kind:
        reason: An apple should be known by its shape, and not by one skin.
        choices:
          red apple: {kind: apple}
          green apple: {kind: apple, color: [0.45, 0.66, 0.14]}
      size: {range: [0.9, 1.1], steps: 5, reason: "Apples are 65 to 80 mm wide, and the display must show each one's weight."}
  layout:
    choices: {from the right: {}, from the left: {apple: [-0.02, 0.17], scale: [0, -0.04]}}
    reason: Both arms should learn it.
  lift: {range: [0.06, 0.1], reason: People lift to different heights before they carry.}
  wording:
    choices: [Put the apple on the scale., Weigh the apple., "Place the {apple} on the kitchen scale."]
    reason: People ask for the motion or for its purpose.
