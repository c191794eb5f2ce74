# I2RT YAM with its linear gripper. Names, kinematics, inertias and limits are the figures of the maker's URDF
# (i2rt-robotics/i2rt, MIT licence). The solids are modelled here, in millimetres.
version: 1
joints: [joint1, joint2, joint3, joint4, joint5, joint6]
flange: link6
mount: {wxyz: [0, 1, 0, 0]}
tool: {link: gripper, pose: {xyz: [0, 0, -0.1347], wxyz: [0, 1, 0, 0]}}
gripper:
  joint: joint7
  jaws: [[tip_left], [tip_right]]
  travel: [{position: 0, width: 0}, {position: -0.04695, width: 0.0939}]
  tip: 0.012
home: [0, 0.9, 1.0, -1.0, 0, 0]
excluded: [[tip_left, tip_right], [base, link1], [link4, gripper]]
notes:
  - The torque caps (28 N m for joints 1 to 3, 10 N m for 4 to 6) are MuJoCo Menagerie's, as the maker's URDF gives 1 for all.
  - The speed limits (3 rad/s for joints 1 to 3, 5 rad/s for 4 to 6) are assumed.
  - The jaws' force of 20 N each, their speed and the pads' friction of 1.2 are assumed.
  - The maker's URDF has no link6. It is the flange, between joint6 and the gripper.

skin:
  url: https://raw.githubusercontent.com/i2rt-robotics/i2rt/5d47b358bafb30c65e397f2ece506550a0db4594/i2rt/robot_models/
  files:
    base:
      path: arm/yam/assets/base.stl
      sha256: d95a5aa0c06a5ef6da02788b0df5a14e4202c1ae8eb2771a7f6f8947e3a490c7
      xyz: [0.0374957, 0.0464006, 0.1875011]
      rpy: [0, 1.5708, 3.1415963]
      material: black
    link1:
      path: arm/yam/assets/link1.stl
      sha256: 41f7dfbd0471a0f96884c73782e82927f2bbc6aced9b55c0111da1b52d6e0c50
      xyz: [-0.119501, -0.0464, -0.0374968]
      material: black
    link2:
      path: arm/yam/assets/link2.stl
      sha256: 067b51567a95a631d50fc02515bd045a2eb7f2f34489d5aec31d9f3f6ce58b30
      xyz: [-0.0740001, -0.08025, -0.0174977]
      material: white
    link3:
      path: arm/yam/assets/link3.stl
      sha256: 9650a114393881b54a68822ba3fb48fcd3318023ebecaf251e4f7804e91f801c
      xyz: [-0.0740003, -0.0813, -0.281499]
      material: white
    link4:
      path: arm/yam/assets/link4.stl
      sha256: 42740ce2bb8693760a35dc6e9e8fe0981999c02d6bf167a465c9936acf41c557
      xyz: [-0.0140003, -0.0125, -0.0364989]
      material: black
    link5:
      path: arm/yam/assets/link5.stl
      sha256: f70eb1191d6a1ccbb748a46fe8ba541f38094c9829fd1859300e70360c5a07c7
      xyz: [0.0265, -0.0463995, 0.0375]
      material: black
    gripper:
      path: arm/yam/assets/gripper.stl
      sha256: e0dad958755f0a9d58e6bea4f16fed2849146ae81c0dbd45487aff308cb49e58
      xyz: [-0.014, -0.0463995, 0.0731]
      material: black
    tip_left:
      path: arm/yam/assets/tip_left.stl
      sha256: 281354d77e4914ccd994b6c71fecce49a91527701f268d318f801769a6913685
      xyz: [0.0099932, -0.0914614, 0.129783]
      material: black
    tip_right:
      path: arm/yam/assets/tip_right.stl
      sha256: 070925233d4b742c05c4d5508e951deba5947c2fabfa336a4e33db599c70ac3a
      xyz: [-0.0379932, -0.0013375, 0.129783]
      material: black

materials:
  black: {color: [0.15, 0.15, 0.155], roughness: 0.48, metallic: 0.15}
  motor: {color: [0.1, 0.1, 0.105], roughness: 0.32, metallic: 0.3}
  white: {color: [0.9, 0.9, 0.89], roughness: 0.4}
  steel: {color: [0.74, 0.74, 0.76], roughness: 0.3, metallic: 0.8}
  rubber: {color: [0.22, 0.22, 0.22], roughness: 0.9}

links:
  base:
    mass: 0.873654
    centre: [-0.00003839, 0.00002401, 0.0247678]
    inertia: [0.00169404, 0.000678307, 0.00157059, 2.44292e-7, 2.04071e-7, -9.4753e-7]
    visuals:
      - {loft: [[0, -35, 35, -100, 100, 8], [9, -35, 35, -100, 100, 8], [10, -34, 34, -99, 99, 7]], material: black}
      - {lathe: [[10, 32.5], [19, 32.5], [19.5, 30.5], [20.5, 31.5], [67, 31.5], [68, 30.5]], material: motor}
      - {lathe: [[68, 23], [73, 23]], material: steel}
      - {lathe: [[10, 4.5], [13, 4.5], [13.6, 3.8]], at: [20, 55], mirror: y, material: steel}
      - {lathe: [[10, 4.5], [13, 4.5], [13.6, 3.8]], at: [-20, 55], mirror: y, material: steel}
      - {lathe: [[10, 4.5], [13, 4.5], [13.6, 3.8]], at: [0, 90], mirror: y, material: steel}
    colliders:
      - {loft: [[1, -35, 35, -100, 100, 0], [10, -35, 35, -100, 100, 0]]}
      - {lathe: [[10, 32], [68, 32]]}

  link1:
    parent: base
    xyz: [0, 0, 0.068]
    rpy: [0, 1.5708, 3.1415963]
    joint: {name: joint1, axis: [-1, 0, 0], lower: -2.61799, upper: 3.14159, effort: 28, speed: 3}
    mass: 0.101218
    centre: [-0.0233636, -0.00172503, -0.00727828]
    inertia: [0.000114689, 4.76603e-5, 0.000125996, -4.62759e-6, -1.3427e-5, -2.58724e-6]
    visuals:
      - {loft: [[-14.5, -40.9, 40.9, -20, 19, 1], [-6, -40.9, 40.9, -20, 19, 1]], axis: x, material: black}
      - {lathe: [[-6, 17.5], [0, 17.5]], axis: x, material: black}
      - {plate: [[-45.5, -20, 17.5], [-14, 18, 1], [-7, 18, 1], [-7, -19, 1]], axis: y, span: [33.9, 40.9], bevel: 0.8, mirror: y, material: black}
      - {plate: [[-45.5, -20, 16], [-29, -8, 10]], axis: y, span: [-46.9, -40.9], bevel: 1.2, material: motor}
      - {lathe: [[40.9, 8], [41.6, 7.5]], axis: y, at: [-45.5, -20], material: steel}
    colliders:
      - {plate: [[-45.5, -20, 17.5], [-6, 19, 0], [-6, -20, 0]], axis: y, span: [-44, 41]}

  link2:
    parent: link1
    xyz: [-0.0455, -0.0339, -0.02]
    rpy: [0, 0, -3.14159]
    joint: {name: joint2, axis: [0, 1, 0], lower: 0, upper: 3.66519, effort: 28, speed: 3}
    mass: 1.46908
    centre: [0.000134495, -0.0331253, 0.129165]
    inertia: [0.0146686, 0.014599, 0.000800089, -1.1067e-8, -4.33007e-7, 3.12564e-6]
    visuals:
      - {plate: [[0, 0, 31], [-29, 34, 2], [29, 34, 2]], axis: y, span: [-66.7, -0.1], bevel: 1.5, material: black}
      - {plate: [[0, 264, 31], [-29, 231, 2], [29, 231, 2]], axis: y, span: [-66.7, -0.1], bevel: 1.5, material: black}
      - material: black
        loft:
          - [36, -26.5, 26.5, -65, -1.8, 6]
          - [52, -26.5, 26.5, -65, -1.8, 6]
          - [52.1, -26.5, 26.5, -59, -7.8, 2]
          - [74, -26.5, 26.5, -44, -22.8, 2]
          - [191, -26.5, 26.5, -44, -22.8, 2]
          - [211.9, -26.5, 26.5, -59, -7.8, 2]
          - [212, -26.5, 26.5, -65, -1.8, 6]
          - [229, -26.5, 26.5, -65, -1.8, 6]
      - material: white
        smooth: true
        loft:
          - [52, -25.7, 25.7, -65.8, -1, 6]
          - [66, -25.7, 25.7, -61.5, -5.3, 7]
          - [90, -25.7, 25.7, -58.2, -8.6, 8]
          - [132, -25.7, 25.7, -57.2, -9.6, 8]
          - [174, -25.7, 25.7, -58.2, -8.6, 8]
          - [198, -25.7, 25.7, -61.5, -5.3, 7]
          - [212, -25.7, 25.7, -65.8, -1, 6]
    colliders:
      - {plate: [[0, 0, 31], [-29, 50, 0], [29, 50, 0]], axis: y, span: [-66.7, 0]}
      - {loft: [[50, -26, 26, -60, -7, 0], [214, -26, 26, -60, -7, 0]]}
      - {plate: [[0, 264, 31], [-27, 214, 0], [27, 214, 0]], axis: y, span: [-66.7, 0]}

  link3:
    parent: link2
    xyz: [0, -0.0688, 0.264]
    rpy: [0, 0, -3.14159]
    joint: {name: joint3, axis: [0, 1, 0], lower: 0, upper: 3.14159, effort: 28, speed: 3}
    mass: 0.982553
    centre: [-0.0556042, -0.0340514, -0.135083]
    inertia: [0.00758945, 0.00763097, 0.000937606, 4.36076e-6, -0.00064069, -1.09984e-5]
    visuals:
      - {plate: [[0, 0, 31.5], [-80, -18, 11], [-90, -30.5, 1]], axis: y, span: [0, 10], bevel: 1.2, material: black}
      - {plate: [[0, 0, 31.5], [-80, -18, 11], [-90, -30.5, 1]], axis: y, span: [-79.9, -69.9], bevel: 1.2, material: black}
      - {plate: [[-80, -18, 11], [-90, -30.5, 1], [-33, -30.5, 1], [-35, 10, 3]], axis: y, span: [-70, 0], material: black}
      - {lathe: [[10, 22], [10.6, 21]], axis: y, material: motor}
      - {lathe: [[-80.5, 21], [-79.9, 22]], axis: y, material: motor}
      - {plate: [[-60, -245, 28.5], [-86.5, -211, 2], [-33.5, -211, 2]], axis: y, span: [-68.5, -1], bevel: 1.5, material: black}
      - material: black
        loft:
          - [-209, -86.5, -33.5, -66.5, -3.3, 6]
          - [-192, -86.5, -33.5, -66.5, -3.3, 6]
          - [-191.9, -86.5, -33.5, -60.5, -9.3, 2]
          - [-171, -86.5, -33.5, -45.5, -24.3, 2]
          - [-70, -86.5, -33.5, -45.5, -24.3, 2]
          - [-49.1, -86.5, -33.5, -60.5, -9.3, 2]
          - [-49, -86.5, -33.5, -66.5, -3.3, 6]
          - [-31, -86.5, -33.5, -66.5, -3.3, 6]
      - material: white
        smooth: true
        loft:
          - [-192, -85.7, -34.3, -67.3, -2.5, 6]
          - [-178, -85.7, -34.3, -63, -6.8, 7]
          - [-156, -85.7, -34.3, -59.7, -10.1, 8]
          - [-120, -85.7, -34.3, -58.7, -11.1, 8]
          - [-85, -85.7, -34.3, -59.7, -10.1, 8]
          - [-63, -85.7, -34.3, -63, -6.8, 7]
          - [-49, -85.7, -34.3, -67.3, -2.5, 6]
    colliders:
      - {plate: [[0, 0, 31.5], [-91, -10, 0], [-91, -31.5, 0]], axis: y, span: [-80, 10]}
      - {loft: [[-195, -86, -34, -62, -8, 0], [-31, -86, -34, -62, -8, 0]]}
      - {plate: [[-60, -245, 28.5], [-87, -195, 0], [-33, -195, 0]], axis: y, span: [-68.5, -1]}

  link4:
    parent: link3
    xyz: [-0.0600003, -0.0688, -0.244999]
    joint: {name: joint4, axis: [0, 1, 0], lower: -1.69297, upper: 1.5708, effort: 10, speed: 5}
    mass: 0.462165
    centre: [-0.0550959, 0.032726, -0.0575534]
    inertia: [0.000473594, 0.000764022, 0.000604492, 3.00819e-5, -0.000238801, 2.9261e-5]
    visuals:
      - {plate: [[0, 0, 17.5], [-16.5, -37, 1], [16.5, -37, 1]], axis: y, span: [-6.5, 0], bevel: 0.8, material: black}
      - {plate: [[0, 0, 17.5], [-16.5, -37, 1], [16.5, -37, 1]], axis: y, span: [67.8, 73], bevel: 0.8, material: black}
      - {plate: [[0, 0, 16], [-14, -19, 2], [14, -19, 2]], axis: y, span: [-13, -6.5], bevel: 1.2, material: motor}
      - {lathe: [[73, 8], [73.7, 7.5]], axis: y, material: steel}
      - {loft: [[-38, -17.5, 17.5, 0, 67.8, 0], [-31, -17.5, 17.5, 0, 67.8, 0]], material: black}
      - {loft: [[-38, -49, -15, 9, 59, 2], [-31, -49, -15, 9, 59, 2]], material: black}
      - {plate: [[-90, -39, 8], [-41.5, -32, 1], [-97, -60, 1], [-41.5, -60, 1]], axis: y, span: [16.5, 51.5], bevel: 1, material: black}
      - {lathe: [[-98.2, 27], [-97, 28.3], [-88, 28.3], [-87.4, 27.6], [-86.8, 28.3], [-41.5, 28.3], [-40.5, 27.3]], axis: x, at: [33.9, -74], material: motor}
    colliders:
      - {plate: [[0, 0, 17.5], [-17.5, -38, 0], [17.5, -38, 0]], axis: y, span: [-12, 73]}
      - {plate: [[33.9, -74, 28.3], [16, -31, 0], [52, -31, 0]], axis: x, span: [-98, -40.5]}

  link5:
    parent: link4
    xyz: [-0.0405003, 0.0338995, -0.0739989]
    joint: {name: joint5, axis: [1, 0, 0], lower: -1.5708, upper: 1.5708, effort: 10, speed: 5}
    mass: 0.403307
    centre: [0.0375847, -3.55003e-5, -0.000825911]
    inertia: [0.000184284, 0.000219791, 0.000181053, 2.10549e-7, 1.29173e-5, -3.49657e-7]
    visuals:
      - {lathe: [[-24.3, 27.5], [-23.3, 28.5], [12, 28.5], [12.6, 27.8], [13.2, 28.5], [22, 28.5], [23, 27.5]], at: [40.5, 0], material: motor}
      - {lathe: [[-35.6, 18], [-24.3, 18]], at: [40.5, 0], material: steel}
      - {plate: [[0, 0, 19], [-18, 25.5, 1], [18, 25.5, 1]], axis: x, span: [0, 6], bevel: 0.8, material: black}
      - {loft: [[23, 0, 59, -19, 19, 1], [26.5, 0, 59, -19, 19, 1], [26.6, 0, 59, -7, 7, 1], [29, 0, 59, -3.2, 3.2, 1], [33.5, 0, 59, -2, 2, 1]], material: black}
    colliders:
      - {plate: [[40.5, 0, 28.5], [0, 19, 0], [0, -19, 0]], span: [-33, 27]}

  link6:
    parent: link5
    xyz: [0.0404996, 0, -0.0356]
    joint: {name: joint6, axis: [0, 0, -1], lower: -2.0944, upper: 2.0944, effort: 10, speed: 5}
    visuals:
      - {lathe: [[0, 28], [7.5, 28], [8.5, 27]], material: black}

  gripper:
    parent: link6
    mass: 0.553219
    centre: [-3.57064e-5, 0.000249371, -0.0293133]
    inertia: [0.000409669, 0.000324942, 0.000369249, 5.44941e-7, 7.91268e-7, -4.83959e-6]
    visuals:
      - {lathe: [[-45, 28.5], [-11, 28.5], [-10.4, 27.8], [-9.8, 28.5], [-1, 28.5], [0, 27.5]], material: motor}
      - {loft: [[-51, -32.5, 32.5, -51, 51, 6], [-46, -32.5, 32.5, -51, 51, 6], [-45, -31.5, 31.5, -50, 50, 5]], material: black}
      - {loft: [[-58.5, 13, 32.5, 45, 51, 2], [-51, 13, 32.5, 45, 51, 2]], mirror: x, material: black}
      - {loft: [[-58.5, 13, 32.5, -51, -45, 2], [-51, 13, 32.5, -51, -45, 2]], mirror: x, material: black}
      - {loft: [[-57.5, 20.5, 27.5, -45, 45, 0], [-51, 20.5, 27.5, -45, 45, 0]], mirror: x, material: steel}
      - {lathe: [[-63.5, 10], [-51, 10]], material: steel}
    colliders:
      - {lathe: [[-45, 28.5], [0, 28.5]]}
      - {loft: [[-66, -33, 33, -51, 51, 0], [-45, -33, 33, -51, 51, 0]]}

  tip_left: &finger
    parent: gripper
    xyz: [-0.0239931, 0.0445119, -0.0566829]
    joint: {name: joint7, kind: prismatic, axis: [0, 1, 0], lower: -0.04695, upper: 0, effort: 40, speed: 0.2}
    mass: 0.069657
    centre: [0.014584, -0.042586, -0.0228318]
    inertia: [5.14494e-5, 4.99137e-5, 4.79405e-5, 1.10836e-5, 1.00197e-5, -1.14425e-5]
    visuals:
      - {loft: [[-15.5, -10, 14, -46, 3.3, 3], [-7, -10, 14, -46, 3.3, 3]], material: black}
      - {loft: [[-7, -10, 14.5, -42.5, 3.3, 2], [3.7, -10, 14.5, -42.5, 3.3, 2]], material: black}
      - {loft: [[-18, -10, 36, -68.3, -44.6, 3], [-10.5, -10, 36, -68.3, -44.6, 3]], material: black}
      - {loft: [[-30.5, -6, 54, -64.5, -47, 3], [-21, -10, 58, -68.3, -47.5, 4], [-17, -10, 58, -68.3, -47.5, 4]], material: black}
      - {loft: [[-76, 12, 23, -51.5, -45.3, 1.5], [-60, 5.7, 16.5, -53.8, -45.8, 2], [-30, -6.2, 6, -64.7, -47, 2.5]], material: black}
      - {loft: [[-76, 25, 36, -51.5, -45.3, 1.5], [-60, 31.5, 42.3, -53.8, -45.8, 2], [-30, 42, 54.2, -64.7, -47, 2.5]], material: black}
      - {loft: [[-90.2, 19, 29, -48.5, -45.3, 1.4], [-88, 16.8, 31.2, -49.6, -45.3, 1.5], [-75, 11.6, 36.4, -51.7, -45.3, 1.5]], material: black}
      - {loft: [[-89.5, 18.5, 29.5, -45.4, -44.5, 0], [-75, 12.6, 35.4, -45.4, -44.5, 0]], material: rubber}
    colliders:
      - {loft: [[-90, 17, 31, -49, -44.5119, 0], [-62, 6.5, 41.5, -53.5, -44.5119, 0]], friction: 1.2}
      - {loft: [[-62, 6.5, 41.5, -53.5, -45.8, 0], [-17, -10, 58, -68.3, -47.5, 0]], friction: 1.2}

  tip_right:
    <<: *finger
    xyz: [0.0239931, -0.0445119, -0.0566829]
    joint:
      name: joint8
      kind: prismatic
      axis: [0, -1, 0]
      lower: -0.04695
      upper: 0
      effort: 20
      speed: 0.2
      mimic: {leader: joint7}
    centre: [-0.014584, 0.042586, -0.0228318]
    inertia: [5.14494e-5, 4.99137e-5, 4.79405e-5, 1.10836e-5, -1.00197e-5, 1.14425e-5]
    turned: [0, 0, 3.1415927]
