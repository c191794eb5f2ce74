# AgileX PiPER with its parallel gripper. Names, kinematics, inertias and limits are the figures of the maker's URDF
# (agilexrobotics/agx_arm_urdf, MIT licence). The solids are modelled here, in millimetres.
version: 1
joints: [joint1, joint2, joint3, joint4, joint5, joint6]
flange: link6
tool: {link: gripper_base, pose: {xyz: [0, 0, 0.1258]}}
gripper:
  joint: gripper_joint1
  jaws: [[gripper_link2], [gripper_link1]]
  travel: [{position: 0, width: 0}, {position: 0.05, width: 0.1}]
  tip: 0.01
home: [0, 0.9, -0.85, 0, 1.0, 0]
excluded: [[gripper_link1, gripper_link2], [base_link, link1]]
notes:
  - The torque caps (30 N m for joints 1 to 3, 8 N m for 4 to 6) are assumed, as the maker's URDF gives 100 for all.
  - The pads' friction of 1.2 is assumed.

skin:
  url: https://raw.githubusercontent.com/agilexrobotics/agx_arm_urdf/1ee5659d02b33b9379fd647a2e5647800d67f0f4/
  files:
    base_link:
      path: piper/meshes/dae/base_link.dae
      sha256: 99cd5083e485e3eb739d967c57451f11e32e80b9f4f293815ba3b546d99bdc3c
    link1:
      path: piper/meshes/dae/link1.dae
      sha256: ea11f3382f6b32ec6d2283db4320ba2065ee1d24358f9b236ce71cfd4cd352cd
    link2:
      path: piper/meshes/link2.stl
      sha256: 0d37675b699b643f2e15348de99aed535fac10dc5f09a79b8e4b0acfaf4e0378
      material: shell
    link3:
      path: piper/meshes/dae/link3.dae
      sha256: 17cee6f92b741f21e29e4a3a3f600ba8093af3e1f61ae717747e03251a76982c
    link4:
      path: piper/meshes/dae/link4.dae
      sha256: 2a4d28b04341c22fdc38e9fc576c2386bf6f1e8ef0526d5b2cf179ea9ea650b3
    link5:
      path: piper/meshes/dae/link5.dae
      sha256: fc7253ad4128731fded02700d5f35b94a30f3c219cd2b75b62b0abbd81bf7bff
    link6:
      path: piper/meshes/dae/link6.dae
      sha256: 92f67e27b573969b4a1806ff3bc427bf9219c8ff78fec80d91ce3f32d69b1b9d
    gripper_base:
      path: piper/meshes/dae/gripper_base.dae
      sha256: bf0f29ce73b44d9517d7869089a6e784afeb98097915a2d7ebc49baadcde4d58
    gripper_link1:
      path: piper/meshes/dae/gripper_link1.dae
      sha256: b4aaf0e024d09eb0454e70e0c5092638edcf7da7c253d1effdeeaec46f76427b
    gripper_link2:
      path: piper/meshes/dae/gripper_link2.dae
      sha256: 0da1350898b2787b76b84698253aeb1efd2ddb6360b2fa2ae03ecff389883af8

materials:
  black: {color: [0.13, 0.13, 0.135], roughness: 0.5}
  gloss: {color: [0.05, 0.05, 0.055], roughness: 0.25}
  shell: {color: [0.56, 0.57, 0.58], roughness: 0.42, metallic: 0.25}
  steel: {color: [0.78, 0.78, 0.8], roughness: 0.3, metallic: 0.8}
  rubber: {color: [0.2, 0.2, 0.2], roughness: 0.9}
  white: {color: [0.9, 0.9, 0.9]}
  red: {color: [0.78, 0.17, 0.17]}

links:
  base_link:
    mass: 1.02
    centre: [-0.00473641, 0.00002568, 0.04145152]
    inertia: [0.00267433, 0.00282612, 0.00089624, -0.00000073, -0.00017389, 0.0000004]
    visuals:
      - {loft: [[0, -55, 40, -40, 40, 5], [4, -55, 40, -40, 40, 5]], material: black}
      - {lathe: [[4, 36], [85, 36], [86, 35]], material: black}
      - {plate: [[0, 55, 30], [-28, 6, 2], [28, 6, 2]], axis: x, span: [-55, -10], bevel: 1.5, material: black}
      - {lathe: [[-58.5, 8], [-57.5, 9], [-55, 9]], axis: x, at: [0, 21], material: steel}
      - {lathe: [[4, 3.5], [7, 3.5]], at: [30, 35], mirror: y, material: steel}
      - {lathe: [[4, 3.5], [7, 3.5]], at: [-40, 35], mirror: y, material: steel}
    colliders:
      - {plate: [[0, 0, 36], [-55, 29, 0], [-55, -29, 0]], span: [1, 86]}

  link1:
    parent: base_link
    xyz: [0, 0, 0.123]
    joint: {name: joint1, lower: -2.6179938, upper: 2.6179938, effort: 30, speed: 5}
    mass: 0.71
    centre: [0.00032, -0.00041, -0.00348]
    inertia: [0.00050027, 0.00040879, 0.00045802, 0.00000078, 0.00000626, 0.00000462]
    visuals:
      - {lathe: [[-38, 27], [-35, 27], [-35, 36], [-31, 36], [-28.5, 30], [-23, 26]], material: black}
      - {lathe: [[-36.7, 29], [-35.7, 30], [35.7, 30], [36.7, 29]], axis: y, material: black}
      - {loft: [[-35, -20, 20, -36.5, 36.5, 2], [-20, -20, 20, -36.5, 36.5, 2]], material: black}
    colliders:
      - {plate: [[0, 0, 30], [-30, -35, 0], [30, -35, 0]], axis: y, span: [-36.7, 36.7]}

  link2:
    parent: link1
    rpy: [1.5707963, -0.1357866, -3.1415926]
    joint: {name: joint2, lower: 0, upper: 3.1415926, effort: 30, speed: 5}
    mass: 1.16
    centre: [0.21852, -0.00861, 0.00126]
    inertia: [0.00111915, 0.06763251, 0.067559, 0.00182916, 0.00019233, 0.00000767]
    visuals:
      - {lathe: [[37.5, 31.5], [45, 31.5], [47.5, 29]], mirror: z, material: shell}
      - {lathe: [[45, 26], [48.5, 25], [48.5, 22], [47.7, 21]], mirror: z, material: black}
      - {plate: [[10, -1, 22], [36, -7, 21]], span: [37.5, 46.5], bevel: 1.5, mirror: z, material: shell}
      - axis: x
        material: shell
        loft:
          - [32, -27.5, 16.5, -44, 44, 4]
          - [43, -29.5, 14.5, -45, 45, 7]
          - [64, -33.5, 10.5, -23, 23, 8]
          - [70, -35, 9.5, -21, 21, 8]
          - [205, -61, -17, -21, 21, 8]
          - [219, -63.5, -18.5, -23, 23, 9]
          - [230, -64.8, -12, -27, 27, 12]
          - [246, -58, -2, -31, 31, 12]
          - [266, -49, -14, -34, 34, 10]
          - [288, -39, -27, -36, 36, 5]
      - axis: x
        material: shell
        loft: [[222, -40, -30, -24, 24, 4], [236, -45, -18, -43, 43, 5], [256, -43, 2, -45, 45, 5], [275, -41, -20, -44, 44, 5]]
      - {plate: [[285, 0, 31.5], [236, -31, 5], [279, -34, 6]], span: [38, 46], bevel: 2, mirror: z, material: shell}
      - {plate: [[285, 0, 26], [248, -24, 5]], span: [45, 48.5], bevel: 1, mirror: z, material: black}
      - {lathe: [[-32.7, 30], [32.7, 30]], at: [285, 0], material: black}
    colliders:
      - {plate: [[0, 0, 31.5], [52, 12, 0], [52, -31, 0]], span: [-47, 47]}
      - {loft: [[52, -31, 12, -21, 21, 6], [229, -64.8, -21, -21, 21, 6]], axis: x}
      - {plate: [[285, 0, 31.5], [232, -17, 0], [234, -52, 0], [288, -39, 0]], span: [-46, 46]}

  link3:
    parent: link2
    xyz: [0.28503, 0, 0]
    rpy: [0, 0, -1.7938494]
    joint: {name: joint3, lower: -2.9670597, upper: 0, effort: 30, speed: 5}
    mass: 0.5
    centre: [-0.01999, -0.14808, -0.00053]
    inertia: [0.01347608, 0.00046377, 0.01363321, 0.00161034, 0.00000066, 0.00000162]
    visuals:
      - {lathe: [[32.7, 30], [36.7, 30]], mirror: z, material: black}
      - {plate: [[-8, -12, 13], [-17, -40, 12]], span: [32.7, 36.7], mirror: z, material: black}
      - axis: y
        material: shell
        loft:
          - [-165.8, -50.5, 6.5, -28.5, 28.5, 28.5]
          - [-157, -50.3, 6.3, -28.3, 28.3, 28.3]
          - [-146, -39, -5, -18, 18, 14]
          - [-141, -36.5, -7, -16, 16, 7]
          - [-66, -38.5, -5, -22, 22, 7]
          - [-57, -39, -1, -25, 25, 7]
          - [-43, -38, 6.5, -39.5, 39.5, 5]
          - [-38, -37, 4, -40, 40, 4]
          - [-29, -35.5, -20, -40, 40, 3]
          - [-16, -33, -30, -40, 40, 1]
      - {lathe: [[-214.8, 27.5], [-213.8, 28.5], [-176, 28.5], [-175.3, 27.7], [-174.6, 28.5], [-165.8, 28.5]], axis: y, at: [-22, 0], material: black}
      - {loft: [[-56.1, -181, -169.5, -7, 7, 3], [-49, -181.8, -168.8, -8, 8, 3]], axis: x, material: gloss}
      - {loft: [[-133, -26.5, -17.5, 14, 17.1, 0], [-69, -27.8, -16.5, 19, 22.2, 0]], axis: y, mirror: z, material: gloss}
      - {loft: [[-112, -24, -20, 17, 18.9, 0], [-108, -24, -20, 17, 19.2, 0]], axis: y, mirror: z, material: white}
      - {loft: [[-107, -24, -20, 17, 19.3, 0], [-105.5, -24, -20, 17, 19.4, 0]], axis: y, mirror: z, material: red}
      - {loft: [[-104.5, -24, -20, 17, 19.5, 0], [-90, -24, -20, 17, 20.7, 0]], axis: y, mirror: z, material: white}
    colliders:
      - {loft: [[-62, -38.5, -4, -23, 23, 0], [-41, -38, 7, -40, 40, 0], [-16, -33, -28, -40, 40, 0]], axis: y}
      - {loft: [[-150, -36.5, -7, -16, 16, 5], [-62, -38.5, -5, -22, 22, 5]], axis: y}
      - {lathe: [[-214.8, 28.5], [-157, 28.5], [-144, 16]], axis: y, at: [-22, 0]}

  link4:
    parent: link3
    xyz: [-0.02198, -0.25075, 0]
    rpy: [1.5707963, 0, 0]
    joint: {name: joint4, lower: -1.7453292, upper: 1.7453292, effort: 8, speed: 5}
    mass: 0.38
    centre: [0.00013, -0.00076, -0.00394]
    inertia: [0.00017844, 0.00018914, 0.00014613, 0.00000062, 0.00000067, 0.00000408]
    visuals:
      - {lathe: [[-36, 27.5], [-35, 28.5], [-31, 28.5], [-27, 24], [-21, 21.5]], material: black}
      - {lathe: [[-23.5, 27.5], [-22.5, 28.5], [23, 28.5], [23, 25], [29, 25], [29, 28.5], [30, 28.5], [32.6, 18]], axis: y, material: black}
      - {plate: [[0, -8, 24], [-10, -32, 4], [10, -32, 4]], axis: y, span: [22, 30], bevel: 1, material: black}
      - {loft: [[-31, -32.9, -18, -7, 7, 3], [-21, -32.9, -18, -7, 7, 3]], material: black}
    colliders:
      - {plate: [[0, 0, 28.5], [-24, -35, 0], [24, -35, 0]], axis: y, span: [-24, 31]}

  link5:
    parent: link4
    rpy: [-1.5707963, 0, 0]
    joint: {name: joint5, lower: -1.2217304, upper: 1.2217304, effort: 8, speed: 5}
    mass: 0.383
    centre: [0.00018, -0.06104, -0.00227]
    inertia: [0.00172318, 0.00017936, 0.00171172, 0.00000259, 0.0000001, 0.0000099]
    visuals:
      - {lathe: [[-90, 27.5], [-89, 28.5], [-52.2, 28.5], [-51.5, 27.7], [-50.8, 28.5], [-46, 28.5]], axis: y, material: black}
      - {loft: [[-46, -28.5, 28.5, -28.5, 28.5, 28.5], [-41, -25.5, 25.5, -28.5, 28.5, 24], [-30, -25.5, 25.5, -28.5, 28.5, 24], [-21, -24, 24, -17, 17, 12]], axis: y, material: black}
      - {plate: [[0, 0, 23.5], [-22, -4, 8], [22, -4, 8], [-17, -20, 7], [17, -20, 7], [-7, -38, 6], [7, -38, 6]], span: [-32, -24], bevel: 2, material: black}
      - {lathe: [[-27.4, 6], [-24, 7.5]], axis: x, at: [-32, 0], material: gloss}
    colliders:
      - {lathe: [[-90, 28.5], [-28, 28.5]], axis: y}
      - {plate: [[0, 0, 24], [-10, -40, 0], [10, -40, 0]], span: [-32.4, -24]}

  link6:
    parent: link5
    xyz: [0.000088259, -0.091, 0]
    rpy: [1.5707963, 0, 0]
    joint: {name: joint6, lower: -2.0943951, upper: 2.0943951, effort: 8, speed: 5}
    mass: 0.007
    centre: [-0.00003, 0.00006, -0.002]
    inertia: [0.00152112, 0.00138626, 0.00031152, 0.00000202, 0.00000261, 0.00000002]
    visuals:
      - {lathe: [[-4, 17.5], [0, 17.5]], material: black}

  gripper_base:
    parent: link6
    mass: 0.45
    centre: [-0.00018381, 0.0000805, 0.03214367]
    inertia: [0.00092934, 0.00071447, 0.00039442, 0.00000034, -0.00000738, 0.00000005]
    visuals:
      - {lathe: [[0, 27.5], [1, 28.5], [13.8, 28.5], [14.5, 27.7], [15.2, 28.5], [48, 28.5]], material: black}
      - {plate: [[0, 0, 33], [-7, 69, 3], [7, 69, 3], [-7, -69, 3], [7, -69, 3]], span: [48, 56], bevel: 1, material: black}
      - {loft: [[48, -42, -28, -11, 11, 4], [54, -42, -28, -11, 11, 4]], material: black}
      - {loft: [[48, -10.5, 10.5, 69, 82, 2], [62, -10.5, 10.5, 69, 82, 2]], mirror: y, material: black}
      - {loft: [[62, -10.5, 10.5, 77.5, 82, 2], [67, -10.5, 10.5, 77.5, 82, 2]], mirror: y, material: black}
      - {loft: [[56, -6, 6, 19, 70, 2], [62, -6, 6, 19, 70, 2]], mirror: y, material: black}
      - {loft: [[62, -3.8, 3.8, -77.5, 77.5, 0], [66.8, -3.8, 3.8, -77.5, 77.5, 0]], material: steel}
    colliders:
      - {lathe: [[0, 28.5], [48, 28.5]]}
      - {plate: [[-36, 0, 6], [27, 0, 6], [-10, 82, 0], [10, 82, 0], [-10, -82, 0], [10, -82, 0]], span: [48, 66]}

  gripper_link1: &finger
    parent: gripper_base
    xyz: [0, 0, 0.1358]
    rpy: [1.5707963, 0, 0]
    # The maker's 10 N for each jaw.
    joint: {name: gripper_joint1, kind: prismatic, lower: 0, upper: 0.05, effort: 20, speed: 3}
    mass: 0.025
    centre: [0.00065123, -0.04919299, 0.00972259]
    inertia: [0.00007371, 0.00000781, 0.0000747, -0.00000113, 0.00000021, -0.00001372]
    visuals:
      - axis: y
        material: black
        loft:
          - [-70, -28, 28, 2, 26.5, 4]
          - [-67, -28, 28, 2, 26.3, 5]
          - [-55, -22.5, 22.5, 2, 21, 4]
          - [-42, -18, 18, 2, 16, 3]
          - [-28, -15, 15, 1.7, 11.8, 2]
          - [-12, -13, 13, 0.8, 8.2, 1.5]
          - [0, -10, 10, 0.8, 7, 1.5]
      - {loft: [[-24, -13, 13, 1.2, 2, 0], [-10, -12.5, 12.5, 0, 2, 0], [-0.2, -10, 10, 0, 2, 0]], axis: y, material: rubber}
      - {loft: [[-76.5, -8.5, 8.5, 4, 26.5, 0], [-70, -8.5, 8.5, 4, 26.5, 0]], axis: y, material: steel}
    colliders:
      - {loft: [[-28, -14.5, 14.5, 0, 11.5, 0], [0, -10, 10, 0, 6.5, 0]], axis: y, friction: 1.2}
      - {loft: [[-69, -26, 26, 2, 26.5, 0], [-28, -14.5, 14.5, 1.5, 11.5, 0]], axis: y, friction: 1.2}

  gripper_link2:
    <<: *finger
    rpy: [1.5707963, 0, -3.1415926]
    joint:
      name: gripper_joint2
      kind: prismatic
      axis: [0, 0, -1]
      lower: -0.05
      upper: 0
      effort: 10
      speed: 3
      mimic: {leader: gripper_joint1, multiplier: -1}
