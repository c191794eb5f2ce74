# SharpaWave, right hand. Names, kinematics, inertias, limits and torque caps are the figures of MuJoCo Menagerie's
# model (Apache-2.0). The solids are modelled here, in millimetres. The palm faces +x, and the fingers point along +z.
version: 1
flange: right_hand_C_MC
mount: {xyz: [0, 0, -0.0295]}
hand:
  joints: [
    right_thumb_CMC_FE, right_thumb_CMC_AA, right_thumb_MCP_FE, right_thumb_MCP_AA, right_thumb_IP,
    right_index_MCP_FE, right_index_MCP_AA, right_index_PIP, right_index_DIP,
    right_middle_MCP_FE, right_middle_MCP_AA, right_middle_PIP, right_middle_DIP,
    right_ring_MCP_FE, right_ring_MCP_AA, right_ring_PIP, right_ring_DIP,
    right_pinky_CMC, right_pinky_MCP_FE, right_pinky_MCP_AA, right_pinky_PIP, right_pinky_DIP,
  ]
  tips: [right_thumb_DP, right_index_DP, right_middle_DP, right_ring_DP, right_pinky_DP]
excluded:
  - [right_hand_C_MC, right_thumb_MC]
  - [right_thumb_MC, right_thumb_PP]
  - [right_hand_C_MC, right_index_PP]
  - [right_hand_C_MC, right_middle_PP]
  - [right_hand_C_MC, right_ring_PP]
  - [right_hand_C_MC, right_pinky_PP]
  - [right_pinky_MC, right_pinky_PP]
  - [right_pinky_MC, right_ring_PP]
notes:
  - The fingers' speed limit of 6 rad/s and the fingertips' friction of 1.2 are assumed.
  - The friction in the fingers' joints is left out.
  - The wrist adapter's shape is assumed, and it has no mass.

skin:
  url: https://raw.githubusercontent.com/google-deepmind/mujoco_menagerie/71f066ad0be9cd271f7ed58c030243ef157af9f4/sharpa_wave/
  files:
    right_hand_C_MC:
      - path: assets/right/right_hand_C_MC_visual.STL
        sha256: 13a47667ed350b69615b1faadafc2a22e31d1e052d1e393f3efbf9724e7c71bf
        material: shell
    right_thumb_CMC_VL:
      - path: assets/right/right_thumb_CMC_VL.STL
        sha256: 7d2cf4a349679ef956fce1c5f9e65abe740aea4c0329fb13b694962ed7c05ebf
        material: joint
    right_thumb_MC:
      - path: assets/right/right_thumb_MC_visual.STL
        sha256: 209f779d49d5e6b76eb4eb2152a6b9261f0051c7129e063864c47ea69a757a42
        material: shell
    right_thumb_MCP_VL:
      - path: assets/right/right_thumb_MCP_VL_visual.STL
        sha256: f689c70986184e1be1327229aa42b67222af526245d791a0fe01593fe979c3fb
        material: joint
    right_thumb_PP:
      - path: assets/right/right_thumb_PP_visual.STL
        sha256: 3909e34d40aced67d119a252a1eeaf61e71ef3adb86d530c5fe788393f78e172
        material: shell
    right_thumb_DP:
      - path: assets/right/DP_Visual_HB1_TH.STL
        sha256: d59b34e84dff30a4cce5860f8f3b58ac015fb6e4a1ca1e2175f771c2bd95fde7
        material: shell
      - path: assets/right/elastomer_HB1_TH.STL
        sha256: 719e6e953926a3073ba150e54effe12756953125462d0c684bdb78c692216bc0
        rpy: [0, -1.5708, -1.5708]
        material: pad
    right_index_MCP_VL: &MCP_VL
      - path: assets/right/right_MCP_VL_visual.STL
        sha256: 55d188a20278612f7edf10421d612046809cfb0aeab5c77d8bc8ed7490389cbc
        material: joint
    right_index_PP: &PP
      - path: assets/right/right_PP_visual.STL
        sha256: 72c665ba456b5e6fd0fc6d890efdb88971cb0213864a1eb2195a932090f44be6
        material: shell
    right_index_MP: &MP
      - path: assets/right/right_MP_visual.STL
        sha256: 2686aaa77ce9f3d8984d65f7daeda4dc718ef8a8625abccc5e451d2a83c19d5f
        material: shell
    right_index_DP: &DP
      - path: assets/right/DP_visual_HB1_4F.STL
        sha256: 35d933db9993b02b3a3d2126cf3d11b443700e7d6626912768ebf6af152ae3c8
        material: shell
      - path: assets/right/elastomer_HB1_4F.STL
        sha256: 44850efcb3b430f363722a4c87bce28afef6fbe4971963fa1bd99e352538fd6b
        rpy: [0, -1.5708, -1.5708]
        material: pad
    right_middle_MCP_VL: *MCP_VL
    right_middle_PP: *PP
    right_middle_MP: *MP
    right_middle_DP: *DP
    right_ring_MCP_VL: *MCP_VL
    right_ring_PP: *PP
    right_ring_MP: *MP
    right_ring_DP: *DP
    right_pinky_MC:
      - path: assets/right/right_pinky_MC_visual.STL
        sha256: 8f8cb5be9cb3dc5a878ee47b5452c6b661645e2d0d14522762c624fe8e55de3d
        material: shell
    right_pinky_MCP_VL: *MCP_VL
    right_pinky_PP: *PP
    right_pinky_MP: *MP
    right_pinky_DP: *DP

materials:
  shell: {color: [0.78, 0.79, 0.81], roughness: 0.38, metallic: 0.45}
  joint: {color: [0.14, 0.14, 0.15], roughness: 0.45, metallic: 0.3}
  steel: {color: [0.62, 0.63, 0.65], roughness: 0.3, metallic: 0.8}
  pad: {color: [0.27, 0.28, 0.3], roughness: 0.85}

links:
  right_hand_C_MC:
    mass: 0.72045
    centre: [-0.00129, 0.005589, 0.042832]
    inertia: [7.715e-4, 6.128e-4, 3.597e-4, 4.68e-6, 2.17e-5, -9.536e-5]
    visuals:
      - {loft: [[-4.9, -24.5, 25.3, -30.5, 30.5, 20], [5, -24.5, 25.3, -30.5, 30.5, 20]], material: steel}
      - material: shell
        smooth: true
        loft:
          - [5.4, -24.3, 25, -30.3, 30.3, 20]
          - [10, -24.3, 24.6, -32, 31, 19]
          - [20, -24.4, 22.5, -37, 34.5, 17]
          - [30, -24.5, 21, -41.5, 38.5, 15]
      - material: shell
        smooth: true
        loft:
          - [22, -23.5, 20, -20.5, 35, 13]
          - [30, -24.5, 21, -20.5, 38.5, 11]
          - [45, -24.3, 20.5, -20.5, 42.5, 10]
          - [60, -23, 20.5, -20.5, 43.7, 10]
          - [74, -20.5, 20.5, -20.5, 43, 9]
          - [80, -19, 20, -20.5, 42.6, 8]
          - [84, -18, 17, -20.3, 42.2, 7]
          - [87, -17, 9, -20, 42, 5]
          - [92, -15, 4, -19.5, 41.5, 4]
      - {loft: [[10, 4, 23.5, 15, 34, 4], [31, 4, 22, 15, 38.5, 4]], material: joint}
      - {plate: [[1, 95.9, 7], [-11, 92, 3], [0, 82, 8]], axis: y, span: [36.5, 41.3], bevel: 1, material: shell}
      - {plate: [[0, 98.4, 7], [-11, 95, 3], [0, 82, 8]], axis: y, span: [16.2, 24.1], bevel: 1, material: shell}
      - {plate: [[0, 98.4, 7], [-11, 95, 3], [0, 82, 8]], axis: y, span: [-4.1, 3.8], bevel: 1, material: shell}
      - {plate: [[1.5, 92.9, 7], [-11, 90, 3], [0, 82, 8]], axis: y, span: [-20.3, -16.5], bevel: 1, material: shell}
      - {lathe: [[-24.6, 9], [-24.3, 9.6], [-22, 9.6]], axis: x, at: [0, 45], material: steel}
    colliders:
      - {loft: [[-29, -24, 25, -30, 30, 12], [30, -24, 21, -41, 38, 10]]}
      - {loft: [[30, -24, 20.5, -20, 40, 0], [82, -19, 20, -20, 42, 0], [96, -13, 6, -20, 41, 0]]}

  right_adapter:
    parent: right_hand_C_MC
    visuals:
      - {lathe: [[-29.5, 27.5], [-28.5, 28.5], [-22, 28.5], [-21, 27.5], [-20, 23.5], [-9, 23.5]], material: joint}
      - {loft: [[-12, -21, 21.8, -24, 24, 20], [-8, -24, 24.8, -30, 30, 20], [-4.9, -24, 24.8, -30, 30, 20]], material: joint}

  right_thumb_CMC_VL:
    parent: right_hand_C_MC
    xyz: [0.01, 0.026, 0.0214]
    rpy: [0, 0, 1.5708]
    joint: &cmc {name: right_thumb_CMC_FE, axis: [0, 0, -1], lower: -0.1745, upper: 1.9199, effort: 3.3, speed: 6, armature: 0.0032}
    mass: 0.0025
    centre: [-0.00065, 0.0002, 0]
    inertia: [2.08e-7, 1.39e-7, 2.6e-7, 1.85e-8, 0, 0]
    visuals:
      - {lathe: [[-6.3, 10], [-5.3, 11], [5.3, 11], [6.3, 10]], material: joint}

  right_thumb_MC:
    parent: right_thumb_CMC_VL
    xyz: [0, 0.005, 0]
    rpy: [-1.5708, -0.7854, 0]
    joint: {<<: *cmc, name: right_thumb_CMC_AA, lower: -0.3491, upper: 0.3491}
    mass: 0.13587
    centre: [0.03643, 0.01024, -0.00517]
    inertia: [1.922e-5, 4.3621e-5, 4.6191e-5, 1.98e-8, -5.169e-7, -1.534e-6]
    turned: [0.5236, 0, 0]
    visuals:
      - axis: x
        material: shell
        smooth: true
        loft:
          - [5, 6, 15, -18, -9, 4]
          - [8, 1, 18.5, -22, -5, 7]
          - [13, -10, 21, -25, -3, 9]
          - [20, -15, 22.8, -27.8, -1, 10]
          - [32, -16, 23.2, -28.5, -0.3, 10]
          - [45, -15.5, 21.5, -27.8, -0.6, 10]
          - [54, -12, 19, -25.5, -1.2, 9]
          - [59, -7, 16.5, -23.5, -1.8, 8]
          - [63, 0, 14, -22, -3, 6]
      - {plate: [[65, 0, 7.5], [54, 3, 11]], span: [-6, -1.6], bevel: 1.4, material: shell}
      - {plate: [[65, 0, 7.5], [54, 3, 11]], span: [-22.6, -18], bevel: 1.4, material: shell}
      - {loft: [[0, -6, 6, -6, 4, 3], [18, -8, 12, -16, -2, 4]], axis: x, material: joint}
    colliders:
      - {rod: [[24, 3.5, -14.4], [48, 2.5, -13.8]], radius: 16.5}

  right_thumb_MCP_VL:
    parent: right_thumb_MC
    xyz: [0.065, 0.006, -0.010392]
    rpy: [0.5236, 0, 0]
    joint: &mcp {name: right_thumb_MCP_FE, axis: [0, 0, -1], lower: -0.5236, upper: 1.3963, effort: 1.864, speed: 6, armature: 0.00265}
    mass: 0.00008
    centre: [-0.002054, -0.000324, 0.000019]
    inertia: [4.0e-9, 2.1e-9, 4.6e-9, 0, 0, 0]
    visuals: &knuckle
      - {lathe: [[-5.7, 9.5], [-4.5, 10.8], [4.5, 10.8], [5.7, 9.5]], material: joint}

  right_thumb_PP:
    parent: right_thumb_MCP_VL
    rpy: [-1.5708, 0, 0]
    joint: &spread {<<: *mcp, name: right_thumb_MCP_AA, lower: -0.3491, upper: 0.3491}
    mass: 0.03078
    centre: [0.021256, 0.00095, 0.00092]
    inertia: [1.255e-6, 6.047e-6, 5.915e-6, 4.0e-7, 4.27e-8, 2.0e-8]
    visuals:
      - axis: x
        material: shell
        smooth: true
        loft: [[9.5, -8.6, 8.6, -9.4, 11.6, 7], [11.5, -9.8, 9.8, -10.4, 12.5, 8], [29, -9.7, 9.7, -9.9, 11.6, 8], [33, -9.3, 9.3, -5, 11.2, 6.5], [38.5, -8.7, 8.7, 1, 10.5, 4.5]]
      - {lathe: [[-8, 7], [8, 7]], axis: y, at: [39, 0], material: joint}
      - {lathe: [[8, 5.4], [8.8, 5]], axis: y, at: [39, 0], mirror: y, material: steel}
    colliders:
      - {rod: [[6, 0, 0], [34, 0, 0]], radius: 10}

  right_thumb_DP:
    parent: right_thumb_PP
    xyz: [0.039, 0, 0]
    rpy: [1.5708, 0, 0]
    joint: &pip {name: right_thumb_IP, axis: [0, 0, -1], lower: 0, upper: 1.7453, effort: 0.638, speed: 6, armature: 0.0006}
    mass: 0.00998
    centre: [0.008237, 0.001782, -0.001]
    inertia: [3.151e-7, 1.0451e-6, 1.0661e-6, 1.011e-7, 7.18e-8, 1.42e-8]
    visuals:
      - axis: x
        material: shell
        smooth: true
        loft: [[0, 6, 10.5, -8.8, 8.8, 2.2], [7, 0, 9.6, -9, 9, 4], [13, 2.5, 9.6, -9, 9, 3.5], [24, 4.5, 10.5, -8.3, 8.3, 3], [29.5, 5.3, 9.5, -6, 6, 2], [32.4, 6, 7.2, -2, 2, 0.6]]
      - axis: x
        material: pad
        smooth: true
        loft: [[6.5, -3.5, 6, -8, 8, 3], [12, -7.8, 7, -8.3, 8.3, 5.5], [19, -6.2, 8, -8.1, 8.1, 6], [25, -3.2, 8, -7.2, 7.2, 5.3], [29, 0.3, 7.5, -5, 5, 3.5], [31, 4, 6.5, -2, 2, 1.2]]
    colliders:
      - {rod: [[12, 0.6, 0], [23, 3.2, 0]], radius: 8.2, friction: 1.2}

  right_index_MCP_VL: &root
    parent: right_hand_C_MC
    xyz: [0.001, 0.0303, 0.0959]
    rpy: [1.5708, -1.5708, 0]
    joint: &bend {<<: *mcp, name: right_index_MCP_FE, lower: -0.174533, upper: 1.5708}
    mass: 0.00221
    centre: [-0.0092, 0.0013, 0]
    inertia: [1.77e-7, 1.104e-7, 2.23e-7, -5.4e-9, 0, 0]
    visuals: *knuckle

  right_index_PP: &proximal
    parent: right_index_MCP_VL
    rpy: [-1.5708, 0, 0]
    joint: {<<: *spread, name: right_index_MCP_AA}
    mass: 0.04741
    centre: [0.027, 0.00055, -0.00068]
    inertia: [2.168e-6, 1.1394e-5, 1.1045e-5, 3.29e-7, -1.34e-7, 1.61e-8]
    visuals:
      - axis: x
        material: shell
        smooth: true
        loft: [[10.5, -8.3, 8.3, -10.2, 9.8, 5.5], [12, -9.3, 9.3, -11.2, 10.8, 6.5], [34, -8.9, 8.9, -10, 10.4, 6.5], [40.5, -8.7, 8.7, -5, 10.1, 5.5], [46.5, -8.5, 8.5, 2, 9.8, 3.8]]
      - {lathe: [[-7.7, 7], [7.7, 7]], axis: y, at: [47, 0], material: joint}
      - {lathe: [[7.7, 5.4], [8.6, 5]], axis: y, at: [47, 0], mirror: y, material: steel}
    colliders:
      - {rod: [[6, 0, -1.2], [41, 0, -0.4]], radius: 9.2}

  right_index_MP: &middle
    parent: right_index_PP
    xyz: [0.047, 0, 0]
    rpy: [1.5708, 0, 0]
    joint: {<<: *pip, name: right_index_PIP}
    mass: 0.01824
    centre: [0.01212, 0.00116, 0.00058]
    inertia: [5.77e-7, 1.923e-6, 1.9986e-6, 1.84e-8, 1.062e-7, 4.0e-9]
    visuals:
      - axis: x
        material: shell
        smooth: true
        loft: [[0, 5.5, 9.8, -8.4, 8.4, 2.1], [5.5, -4, 9.6, -8.4, 8.4, 4], [10, -8.8, 9.4, -8.1, 8.1, 5.5], [24.5, -7.6, 8.9, -7.7, 7.7, 5.5], [28, -3.5, 8.8, -7.6, 7.6, 4], [31.3, 3.5, 8.7, -7.5, 7.5, 2.5]]
      - {lathe: [[-7, 5], [7, 5]], at: [31.5, 0], material: joint}
      - {lathe: [[7, 3.8], [7.7, 3.4]], at: [31.5, 0], mirror: z, material: steel}
    colliders:
      - {rod: [[5, 0, 0], [26, 0.6, 0]], radius: 8.3}

  right_index_DP: &distal
    parent: right_index_MP
    xyz: [0.0315, 0, 0]
    joint: &dip {name: right_index_DIP, axis: [0, 0, -1], lower: 0, upper: 1.3963, effort: 0.189369, speed: 6, armature: 0.00042}
    mass: 0.00465
    centre: [0.012486, 0.002573, -0.000108]
    inertia: [1.351e-7, 3.097e-7, 3.148e-7, -1.8e-9, 6.1e-9, 9.0e-10]
    visuals:
      - axis: x
        material: shell
        smooth: true
        loft: [[0.5, 4.5, 8.9, -7.5, 7.5, 2.2], [5.5, -0.5, 8.8, -7.6, 7.6, 3.6], [11, 2, 8.7, -7.5, 7.5, 3.3], [21, 3, 8.5, -6.9, 6.9, 2.7], [25.5, 3.6, 7.4, -4.9, 4.9, 1.9], [27.6, 4.2, 5.4, -1.5, 1.5, 0.6]]
      - axis: x
        material: pad
        smooth: true
        loft: [[5.5, -3.6, 5, -6.8, 6.8, 3], [9, -6.9, 6, -7.1, 7.1, 4.8], [19, -6, 6, -6.8, 6.8, 5.3], [23, -4.9, 6, -5.8, 5.8, 5], [26, -2, 5.5, -3.9, 3.9, 3.6], [27.2, 1.5, 4.5, -1.5, 1.5, 1.4]]
    colliders:
      - {rod: [[9, 0.4, 0], [20, 1.3, 0]], radius: 7.3, friction: 1.2}

  right_middle_MCP_VL: {<<: *root, xyz: [0, 0.01, 0.0989], joint: {<<: *bend, name: right_middle_MCP_FE}}
  right_middle_PP: {<<: *proximal, parent: right_middle_MCP_VL, joint: {<<: *spread, name: right_middle_MCP_AA}}
  right_middle_MP: {<<: *middle, parent: right_middle_PP, joint: {<<: *pip, name: right_middle_PIP}}
  right_middle_DP: {<<: *distal, parent: right_middle_MP, joint: {<<: *dip, name: right_middle_DIP}}

  right_ring_MCP_VL: {<<: *root, xyz: [0.0015, -0.0103, 0.0929], joint: {<<: *bend, name: right_ring_MCP_FE}}
  right_ring_PP: {<<: *proximal, parent: right_ring_MCP_VL, joint: {<<: *spread, name: right_ring_MCP_AA}}
  right_ring_MP: {<<: *middle, parent: right_ring_PP, joint: {<<: *pip, name: right_ring_PIP}}
  right_ring_DP: {<<: *distal, parent: right_ring_MP, joint: {<<: *dip, name: right_ring_DIP}}

  right_pinky_MC:
    parent: right_hand_C_MC
    xyz: [0.01136, -0.0263, 0.0869]
    rpy: [0, 3.14159, 0]
    joint: {name: right_pinky_CMC, axis: [0, 0, -1], lower: 0, upper: 0.2618, effort: 0.5285, speed: 6, armature: 0.00012}
    mass: 0.12541
    centre: [0.011629, -0.00597, 0.030035]
    inertia: [3.212e-5, 4.188e-5, 2.026e-5, -3.8e-7, 4.64e-7, -2.62e-7]
    visuals:
      - material: shell
        smooth: true
        loft:
          - [0, 14, 27, -16.5, 5, 4]
          - [7, 3, 28.8, -17.8, 5, 6]
          - [12, -8, 30, -18.4, 5, 7]
          - [16, -9.6, 31, -19, 5, 8]
          - [32, -9.3, 33.8, -19.9, 5, 9]
          - [45, -9.4, 34.7, -18.5, 5, 9]
          - [56.2, -9.8, 34.4, -15.5, 5, 9]
      - {plate: [[8.4, 0, 6.6], [22, 1, 3], [14, 14, 10]], axis: y, span: [1.2, 5], bevel: 1, material: shell}
      - {plate: [[8.4, 0, 6.6], [22, 1, 3], [14, 14, 10]], axis: y, span: [-15.5, -10.8], bevel: 1, material: shell}
    colliders:
      - {loft: [[0, 3, 26, -15, 5, 0], [13, -9.5, 30, -18, 5, 0], [56, -9.5, 34, -16, 5, 0]]}

  right_pinky_MCP_VL:
    <<: *root
    parent: right_pinky_MC
    xyz: [0.00836, -0.0048, 0]
    rpy: [1.5708, 1.5708, 0]
    joint: {<<: *bend, name: right_pinky_MCP_FE}
  right_pinky_PP: {<<: *proximal, parent: right_pinky_MCP_VL, joint: {<<: *spread, name: right_pinky_MCP_AA}}
  right_pinky_MP: {<<: *middle, parent: right_pinky_PP, joint: {<<: *pip, name: right_pinky_PIP}}
  right_pinky_DP: {<<: *distal, parent: right_pinky_MP, joint: {<<: *dip, name: right_pinky_DIP}}
