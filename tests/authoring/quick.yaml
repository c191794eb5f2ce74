# One brisk arm, since these tests spend their time in physics.
version: 1
tempo: 2
rate: 20
arms: {arm: {robot: piper, home: [0, 1.0, -0.9, 0, 1.1, 0]}}
workspace: {centre: [0.3, 0]}
