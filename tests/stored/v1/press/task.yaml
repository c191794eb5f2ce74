version: 1
instruction: Press the button.
objects:
  button: {kind: button}
  post: {kind: post, at: [0.05, 0.25], height: 0.05}
variation: {xy: 0.03}
axes:
  tempo: {range: [0.9, 1.1], reason: People differ in pace.}
