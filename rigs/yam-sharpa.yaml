# DexAgent's bench: SharpaWave hands on the two-arm YAM station. The hands' turn and the wrist cameras are assumed.
version: 1
extends: yam-dual
arms:
  left: {gripper: {robot: sharpa-left}, home: [0, 0.72, 0.62, -0.15, 0, 0], grip: {force: 6}}
  right: {gripper: {robot: sharpa-right}, home: [0, 0.72, 0.62, -0.15, 0, 0], grip: {force: 6}}
cameras:
  cam_left_wrist: {parent: left/left_hand_C_MC, xyz: [0.075, 0.025, 0], look_at: [0.095, -0.01, 0.11], up: [-1, 0, 0], focal: 330}
  cam_right_wrist: {parent: right/right_hand_C_MC, xyz: [0.075, -0.025, 0], look_at: [0.095, 0.01, 0.11], up: [-1, 0, 0], focal: 330}
