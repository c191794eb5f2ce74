# Two AgileX PiPERs side by side with a high camera and two wrist cameras, as on DataFarm's bench.
# That bench's base spacing and camera poses are unpublished: the figures here are assumed.
version: 1
rate: 30
arms:
  left:
    robot: piper
    base: {xyz: [0, 0.3, 0]}
    home: [0, 0.6, -0.6, 0, 0.9, 0]
  right:
    robot: piper
    base: {xyz: [0, -0.3, 0]}
    home: [0, 0.6, -0.6, 0, 0.9, 0]
cameras:
  cam_high: {xyz: [-0.14, 0, 0.72], look_at: [0.3, 0, 0.04], focal: 500}
  cam_left_wrist: {parent: left/link6, xyz: [-0.075, 0, 0.035], look_at: [0, 0, 0.2], up: [-1, 0, 0], focal: 460}
  cam_right_wrist: {parent: right/link6, xyz: [-0.075, 0, 0.035], look_at: [0, 0, 0.2], up: [-1, 0, 0], focal: 460}
table: {centre: [0.3, 0], size: [0.9, 1.4]}
workspace: {centre: [0.33, 0]}
