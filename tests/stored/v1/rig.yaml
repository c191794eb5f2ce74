version: 1
rate: 20
tempo: 2
arms:
  arm:
    robot: toy.urdf
    base: {xyz: [0, 0.02, 0]}
    home: [0, 0.3, 1.3, 1.5, 0]
channels: {angles: deg, lengths: mm}
cameras:
  front: {xyz: [1.0, 0.1, 0.6], look_at: [0.3, 0, 0], width: 32, height: 24, focal: 30}
table: {centre: [0.3, 0], size: [0.8, 1.0]}
workspace: {centre: [0.3, 0]}
