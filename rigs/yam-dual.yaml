# I2RT's two-arm station: two YAMs with linear grippers. The bases' spacing and the cameras' places are I2RT's figures;
# the focal lengths are assumed.
version: 1
rate: 30
arms:
  left: {robot: yam, base: {xyz: [0, 0.305, 0]}}
  right: {robot: yam, base: {xyz: [0, -0.305, 0]}}
cameras:
  cam_high: {xyz: [-0.166, 0, 0.954], look_at: [0.3, 0, 0], focal: 600}
  cam_left_wrist: {parent: left/link6, xyz: [-0.07, 0, -0.077], look_at: [0, 0, -0.227], up: [-1, 0, 0], focal: 340}
  cam_right_wrist: {parent: right/link6, xyz: [-0.07, 0, -0.077], look_at: [0, 0, -0.227], up: [-1, 0, 0], focal: 340}
table: {centre: [0.3, 0], size: [0.9, 1.4]}
workspace: {centre: [0.35, 0]}
