# One PiPER with a camera opposite and one on its wrist. It speaks in degrees, with a gripper from 0 to 100.
version: 1
rate: 30
arms:
  arm:
    robot: piper
    home: [0, 0.6, -0.6, 0, 0.9, 0]
cameras:
  front: {xyz: [0.85, 0, 0.5], look_at: [0.25, 0, 0.08], focal: 520}
  wrist: {parent: link6, xyz: [-0.075, 0, 0.035], look_at: [0, 0, 0.2], up: [-1, 0, 0], focal: 460}
table: {centre: [0.3, 0], size: [0.9, 1.0]}
workspace: {centre: [0.33, 0]}
channels:
  angles: deg
  gripper: {closed: 0, open: 100}
