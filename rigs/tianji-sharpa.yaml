# DexAgent's Tianji Marvin with two SharpaWave hands: 58 joints. The rate, the hands' turn and the feed-forward are
# DexAgent's. The table's height, the home pose and the cameras' places are assumed.
version: 1
rate: 15
arms:
  left:
    robot: tianji-marvin
    base: {xyz: [0, 0, 0.3]}
    gripper: {robot: sharpa-left, rpy: [0, 0, 3.14159265]}
    home: [1.1, 0.26, -0.39, -2.14, -1.34, -0.51, 0.01]
    grip: {force: 6}
  right:
    robot: tianji-marvin
    base: {xyz: [0, 0, 0.3]}
    gripper: {robot: sharpa-right, rpy: [0, 0, 3.14159265]}
    home: [-1.1, 0.26, 0.39, -2.14, 1.34, -0.51, -0.01]
    grip: {force: 6}
cameras:
  cam_head: {xyz: [0.1, 0, 0.72], look_at: [0.46, 0, 0], focal: 400}
  cam_left_wrist: {parent: left/left_hand_C_MC, xyz: [0.075, 0.025, 0], look_at: [0.095, -0.01, 0.11], up: [-1, 0, 0], focal: 330}
  cam_right_wrist: {parent: right/right_hand_C_MC, xyz: [0.075, -0.025, 0], look_at: [0.095, 0.01, 0.11], up: [-1, 0, 0], focal: 330}
table: {centre: [0.56, 0], size: [0.8, 1.4]}
workspace: {centre: [0.45, 0]}
servos: {feed_forward: dynamics}
