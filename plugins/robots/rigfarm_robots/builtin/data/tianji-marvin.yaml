# Tianji Marvin: two arms of seven joints on a stand. Names, kinematics, inertias, limits and torque caps are the figures
# of a user's URDF (Gabriel-Ning/marvin_description). The solids are modelled here, in millimetres.
# The origin is the top of the column, which is 1 m tall. The robot faces +x, and its shoulders are 0.14 m up.
version: 1
notes:
  - The figures are from a user's description of the Marvin, not from the maker's.
  - The column and the colours are assumed, as stands differ.

# No licence to these meshes is known, so there is no address to download them from.
skin:
  files:
    base_link: {path: meshes/base/base_link.STL, material: grey}
    Base_L: {path: meshes/m6/Base_L.STL, material: white}
    Link1_L: {path: meshes/m6/Link1_L.STL, material: white}
    Link2_L: {path: meshes/m6/Link2_L.STL, material: white}
    Link3_L: {path: meshes/m6/Link3_L.STL, material: white}
    Link4_L: {path: meshes/m6/Link4_L.STL, material: white}
    Link5_L: {path: meshes/m6/Link5_L.STL, material: white}
    Link6_L: {path: meshes/m6/Link6_L.STL, material: grey}
    Link7_L: {path: meshes/m6/Link7_L.STL, material: white}
    Base_R: {path: meshes/m6/Base_R.STL, material: white}
    Link1_R: {path: meshes/m6/Link1_R.STL, material: white}
    Link2_R: {path: meshes/m6/Link2_R.STL, material: white}
    Link3_R: {path: meshes/m6/Link3_R.STL, material: white}
    Link4_R: {path: meshes/m6/Link4_R.STL, material: white}
    Link5_R: {path: meshes/m6/Link5_R.STL, material: white}
    Link6_R: {path: meshes/m6/Link6_R.STL, material: grey}
    Link7_R: {path: meshes/m6/Link7_R.STL, material: white}

materials:
  white: {color: [0.91, 0.91, 0.9], roughness: 0.35}
  grey: {color: [0.25, 0.26, 0.28], roughness: 0.42, metallic: 0.3}
  black: {color: [0.08, 0.08, 0.085], roughness: 0.5}
  steel: {color: [0.74, 0.75, 0.77], roughness: 0.32, metallic: 0.75}

torso:
  base_link:
    mass: 1.21
    centre: [0.0000068, 0, 0.068902]
    inertia: [0.00393, 0.0047631, 0.0034321, 0, -3.4422e-7, 0]
    visuals:
      - {lathe: [[0, 85], [18.5, 85], [20, 83.5]], material: grey, smooth: true}
      - {plate: [[-28, 168, 32], [28, 168, 32], [-58, 21, 2], [58, 21, 2]], axis: y, span: [-40, 40], bevel: 2, material: grey}
      - {loft: [[59, -14, 14, 115, 166, 9], [60.4, -14, 14, 115, 166, 9]], axis: x, mirror: x, material: black}
      - {lathe: [[20, 8], [29, 8], [30, 7]], at: [71, 0], mirror: x, material: steel}
      - {lathe: [[20, 8], [29, 8], [30, 7]], at: [35.5, 61.5], mirror: x, material: steel}
      - {lathe: [[20, 8], [29, 8], [30, 7]], at: [35.5, -61.5], mirror: x, material: steel}
    colliders:
      - {loft: [[0, -60, 60, -40, 40, 0], [200, -60, 60, -40, 40, 0]]}

  column_link:
    parent: base_link
    xyz: [0, 0, -0.5]
    visuals:
      - {lathe: [[-470, 89], [470, 89]], material: white, smooth: true}
      - {lathe: [[470, 90], [498, 90], [500, 88]], material: grey, smooth: true}
      - {lathe: [[-500, 90], [-470, 90]], material: grey, smooth: true}
    colliders:
      - {lathe: [[-500, 90], [520, 90]]}

arms:
  left: &arm
    suffix: _L
    joints: [Joint1, Joint2, Joint3, Joint4, Joint5, Joint6, Joint7]
    flange: flange
    home: [1.237, -0.368, 0.019, -1.666, -0.161, -0.304, 1.027]
    excluded: [[Base, Link1], [Link5, Link7]]
    links: &links
      Base: &base
        xyz: [0, 0.037, 0.14]
        rpy: [-1.57, 0, 0]
        mass: 1.1962
        centre: [0.00032267, 0.00004798, 0.04066353]
        inertia: [0.00107329, 0.00107003, 0.00127315, -1.68e-6, -1.05e-5, -3.43e-6]
        visuals:
          - {lathe: [[0, 56.5], [5, 56.5], [6, 55.5]], material: steel, smooth: true}
          - {lathe: [[6, 48.7], [51, 48.7], [51.6, 47.7], [52.2, 48.3], [65, 48.3], [66, 47.3]], material: white, smooth: true}
          - {lathe: [[66, 44], [84, 44]], material: black}
        colliders:
          - {lathe: [[4, 49], [80, 49]]}

      Link1:
        parent: Base
        xyz: [0, 0, 0.1745]
        joint: {name: Joint1, lower: -2.9671, upper: 2.9671, effort: 108, speed: 3.1416}
        mass: 1.9705
        centre: [0.00002347, 0.0055715, -0.03075998]
        inertia: [0.00492293, 0.00526513, 0.00188107, 5.5e-6, 1.93e-6, 0.00033232]
        visuals:
          - {lathe: [[-31, 54.6], [-29.8, 55.8], [29.8, 55.8], [31, 54.6]], axis: y, material: white, smooth: true}
          - {lathe: [[-95.5, 46], [-80, 46]], material: grey, smooth: true}
          - material: white
            smooth: true
            loft:
              - [-80, -48.7, 48.7, -48.7, 48.7, 48.7]
              - [-65, -45, 45, -46.5, 46.5, 45]
              - [-61, -44, 44, -35, 35, 28]
              - [-52, -43, 43, -31, 31, 16]
              - [-38, -46.5, 46.5, -30.5, 30.5, 6]
              - [-18, -52.5, 52.5, -30.5, 30.5, 2]
        colliders:
          - {lathe: [[-94, 47], [-40, 44]]}

      Link2:
        parent: Link1
        rpy: [1.5708, 0, 0]
        joint: {name: Joint2, lower: -2.0944, upper: 2.0944, effort: 108, speed: 3.1416}
        mass: 2.24398
        centre: [0.00013483, 0.0617046, 0.00950639]
        inertia: [0.01194933, 0.00361581, 0.01098356, 3.36e-6, 9.1e-7, -0.00132804]
        visuals:
          - {lathe: [[32.5, 57], [33.5, 57.7], [44, 57.3], [52, 55.3], [58, 51], [61, 45]], mirror: z, material: white, smooth: true}
          - {lathe: [[61, 43], [62.3, 41], [63.2, 25], [63.5, 8]], mirror: z, material: grey, smooth: true}
          - {lathe: [[-32.5, 53], [32.5, 53]], material: black}
          - axis: y
            mirror: z
            material: white
            smooth: true
            loft: [[10, -55, 55, 32.6, 58, 10], [35, -50, 50, 32.6, 60.5, 13], [55, -41, 41, 32.6, 56, 11.5], [72, -34, 34, 26, 50, 12], [90, -30, 30, 10, 46, 17], [110, -16, 16, 12, 44, 15]]
          - axis: y
            material: white
            smooth: true
            loft: [[72, -28, 28, -42, 42, 12], [80, -38, 38, -46, 46, 28], [89, -46, 46, -46.5, 46.5, 45], [110, -46, 46, -46, 46, 46], [141.5, -46.3, 46.3, -46.3, 46.3, 46.3]]
          - {lathe: [[141.5, 45.3], [146, 45.3]], axis: y, material: black}
        colliders:
          - {plate: [[0, 0, 57], [-36, 75, 0], [36, 75, 0]], span: [-60, 60]}
          - {rod: [[0, 80, 0], [0, 130, 0]], radius: 46.5}

      Link3:
        parent: Link2
        xyz: [0, 0.287, 0]
        rpy: [-1.5708, 0, 0]
        joint: {name: Joint3, lower: -2.9671, upper: 2.9671, effort: 66, speed: 3.1416}
        mass: 1.9242
        centre: [0.00968562, 0.00246599, -0.04627302]
        inertia: [0.00718224, 0.00762563, 0.00178597, 4.413e-5, 0.00089552, 0.00022096]
        visuals:
          - {lathe: [[-29, 49.2], [-27.8, 50.4], [27.8, 50.4], [29, 49.2]], axis: y, at: [18, 0], material: white, smooth: true}
          - material: white
            smooth: true
            loft:
              - [-142, -46.2, 46.2, -46.2, 46.2, 46.2]
              - [-105, -45.5, 45.5, -45.3, 45.3, 45.3]
              - [-76, -43.5, 44.5, -43.8, 43.8, 43.5]
              - [-62, -42.3, 37, -42.8, 42.8, 38]
              - [-52, -41.3, 36, -39, 39, 31]
              - [-38, -39.7, 38, -29.5, 29.5, 19]
              - [-15, -36, 30, -28.5, 28.5, 12]
              - [10, -31, 20, -28, 28, 3]
        colliders:
          - {rod: [[0, 0, -135], [0, 0, -70]], radius: 45}

      Link4:
        parent: Link3
        xyz: [0.018, 0, 0]
        rpy: [-1.5708, 0, 3.1416]
        joint: {name: Joint4, lower: -2.5307, upper: 1.0472, effort: 66, speed: 3.1416}
        mass: 1.6085
        centre: [0.00850411, -0.04718223, 0.00941509]
        inertia: [0.0058048, 0.00223807, 0.0053306, -0.00066669, -0.00012722, 0.00070523]
        visuals:
          - {lathe: [[30, 49.7], [31, 50.5], [41, 50.2], [48, 48.3], [53, 45], [55.5, 41]], mirror: z, material: white, smooth: true}
          - {lathe: [[55.5, 39], [56.8, 37], [57.7, 22], [58, 8]], mirror: z, material: grey, smooth: true}
          - {lathe: [[-30, 47.5], [30, 47.5]], material: black}
          - axis: y
            mirror: z
            material: white
            smooth: true
            loft: [[-95, 4, 32, 10, 39, 14], [-76, -11, 45, 8, 42, 16], [-58, -22, 46, 24, 47.5, 11.5], [-42, -33, 46.5, 30.1, 52, 10.5], [-25, -42, 48.5, 30.1, 54, 11], [-8, -47.5, 48.5, 30.1, 52, 9]]
          - axis: y
            material: white
            smooth: true
            loft: [[-115, -23, 59, -41, 41, 41], [-85, -22.5, 58.6, -41, 41, 40.5], [-60, -20.5, 57.5, -42, 42, 36], [-55, -16, 48, -40, 40, 16]]
          - {lathe: [[-119, 40], [-115, 40]], axis: y, at: [18, 0], material: black}
        colliders:
          - {plate: [[0, 0, 50], [-20, -60, 0], [50, -60, 0]], span: [-55, 55]}
          - {rod: [[18, -70, 0], [18, -115, 0]], radius: 41}

      Link5: &link5
        parent: Link4
        xyz: [0.018, -0.314, 0]
        rpy: [-1.5708, 0, 3.1416]
        joint: {name: Joint5, lower: -2.9671, upper: 2.9671, effort: 18, speed: 3.1416}
        mass: 2.0883
        centre: [0.00051127, 0.00101064, -0.11271739]
        inertia: [0.00626603, 0.00564387, 0.00243632, 4.009e-5, 5.338e-5, -6.193e-5]
        visuals:
          - material: white
            smooth: true
            loft:
              - [-197, -41, 41, -41, 41, 41]
              - [-175, -41.7, 41.7, -43.5, 43.5, 41]
              - [-145, -43, 43, -52, 52, 36]
              - [-118, -44, 44, -55.8, 55.8, 30]
              - [-74, -44, 44, -56.2, 56.2, 26]
              - [-62, -35, 35, -56, 56, 20]
          - mirror: y
            material: white
            smooth: true
            loft: [[-72, -36, 36, 20, 55.5, 17], [-56, -31, 31, 35, 56.4, 10.5], [-42, -23, 23, 39, 56.6, 8], [-26, -20, 20, 39, 57, 7], [-6, -23, 23, 39, 56.5, 6]]
          - {lathe: [[39, 25], [48, 25], [53.5, 23], [56.8, 18]], axis: y, mirror: y, material: white}
          - {lathe: [[56.8, 16.5], [58, 14], [58.5, 5]], axis: y, mirror: y, material: grey}
        colliders:
          - {loft: [[-190, -40, 40, -41, 41, 24], [-120, -44, 44, -56, 56, 22], [-72, -44, 44, -56, 56, 22], [20, -16, 16, -55, 55, 6]]}

      Link6: &link6
        parent: Link5
        rpy: [1.5708, -1.5708, 0]
        joint: {name: Joint6, lower: -1.0472, upper: 1.0472, effort: 18, speed: 3.1416}
        mass: 0.72496
        centre: [0.00032659, 0.00531336, -0.00030182]
        inertia: [0.0004604, 0.00051716, 0.00042521, 1.89e-6, 8.3e-7, -3.46e-6]
        visuals:
          - {lathe: [[-30.5, 38.5], [31, 37.6], [32, 36.5], [33, 37.5], [35, 36.5]], axis: y, material: grey, smooth: true}
          - {lathe: [[-45, 14], [45, 14]], material: steel}

      Link7:
        parent: Link6
        rpy: [1.5708, -1.5708, 0]
        joint: {name: Joint7, lower: -1.5708, upper: 1.5708, effort: 18, speed: 3.1416}
        mass: 0.68606
        centre: [-0.00009108, -0.03153255, 0.00889371]
        inertia: [0.00173687, 0.00089035, 0.00139406, -3.45e-6, -1.16e-6, 0.0003068]
        visuals:
          - {lathe: [[31.5, 38], [42, 38.2], [48, 37], [50.5, 33]], material: white, smooth: true}
          - {lathe: [[50.5, 31], [51.8, 29], [52.5, 8]], material: grey, smooth: true}
          - {lathe: [[-52, 27], [-47, 34], [-42, 36.8], [-36, 37.2]], material: white, smooth: true}
          - {lathe: [[-54, 8], [-53.4, 22], [-52, 25]], material: grey}
          - axis: y
            mirror: z
            material: white
            smooth: true
            loft: [[-66, -24, 24, 14, 38, 11], [-56, -23, 23, 29, 41.3, 6], [-44, -16.5, 16.5, 35, 44, 4.4], [-33, -21, 21, 36, 47, 5], [-20, -29, 29, 36.2, 47, 5]]
          - {lathe: [[-71, 39.5], [-69.5, 41], [-64, 41], [-59, 31]], axis: y, material: white, smooth: true}
          - {lathe: [[-92.5, 36.5], [-91.5, 37.5], [-71, 37.5]], axis: y, material: grey, smooth: true}
          - {lathe: [[-95, 31.5], [-92.5, 31.5]], axis: y, material: steel, smooth: true}
          - {lathe: [[36, 7.5], [40, 7.5]], axis: x, at: [-83, 0], material: black}
          - {lathe: [[36, 4.5], [39.5, 4.5]], at: [0, -83], material: steel}
        colliders:
          - {plate: [[0, 0, 38], [-24, -45, 0], [24, -45, 0]], span: [-52, 51]}
          - {lathe: [[-94, 38], [-52, 41]], axis: y}

      flange: {parent: Link7, xyz: [0, -0.095, 0], rpy: [1.5708, -1.5708, 0]}

  right:
    <<: *arm
    suffix: _R
    home: [-1.237, -0.368, -0.019, -1.666, 0.161, -0.304, -1.027]
    links:
      <<: *links
      Base: {<<: *base, xyz: [0, -0.037, 0.14], rpy: [1.57, 0, 0]}
      Link5:
        <<: *link5
        centre: [-0.00051127, -0.00101064, -0.11271739]
        inertia: [0.00626603, 0.00564387, 0.00243632, 4.009e-5, -5.338e-5, 6.193e-5]
      Link6:
        <<: *link6
        centre: [0.00032659, -0.00531336, 0.00030182]
        inertia: [0.0004604, 0.00051716, 0.00042521, -1.89e-6, -8.3e-7, -3.46e-6]
