# DataFarm's weighing. The display lights from the moment that the apple is on the platform.
version: 1
instruction: Put the apple on the scale.
objects:
  apple: {kind: apple, at: [-0.02, -0.17]}
  scale: {kind: scale, at: [0, 0.04]}
