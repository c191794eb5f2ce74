# SharpaWave, left hand: the right one's mirror image, as in MuJoCo Menagerie's model (Apache-2.0).
version: 1
mirror_of: sharpa-right
prefixes: [right_, left_]

skin:
  url: https://raw.githubusercontent.com/google-deepmind/mujoco_menagerie/71f066ad0be9cd271f7ed58c030243ef157af9f4/sharpa_wave/
  files:
    left_hand_C_MC:
      - path: assets/left/left_hand_C_MC_visual.STL
        sha256: 41301682f7da6d9b9f16d2c9248169a8d257c3c816d4ae8df0258187d06fa54b
        material: shell
    left_thumb_CMC_VL:
      - path: assets/left/left_thumb_CMC_VL.STL
        sha256: 9c862ce10c4958ef967ed46fed837fafb20dd2c84a23ef9ee4f793576ef1fb93
        material: joint
    left_thumb_MC:
      - path: assets/left/left_thumb_MC_visual.STL
        sha256: da4fb47f6126ca3b653689aea6d958e08dde7d0c232a3043773e18f447aa121a
        material: shell
    left_thumb_MCP_VL:
      - path: assets/left/left_thumb_MCP_VL_visual.STL
        sha256: 47f990c04f09174666773687f9e4e1b4031dd150481c1d26719bbba874ae0709
        material: joint
    left_thumb_PP:
      - path: assets/left/left_thumb_PP_visual.STL
        sha256: 7f4a561b611af82e27bb5c8d6838d574e71e2ede42d25edf1f57c2b54ebde072
        material: shell
    left_thumb_DP:
      - path: assets/left/DP_Visual_HB1_TH.STL
        sha256: 16584576da037618d311cee65a7a459adeae36ae854d0c974c225ceb3c0f145a
        material: shell
      - path: assets/left/elastomer_HB1_TH.STL
        sha256: 437f363ca7a40b6e9b9152ebb81db249c51de71565cdb44b7df6e2cdf0da3312
        rpy: [0, -1.5708, 1.5708]
        material: pad
    left_index_MCP_VL: &MCP_VL
      - path: assets/left/left_MCP_VL_visual.STL
        sha256: 0e8b15c4d8426a26cb222b8c1592f5e913c079aebdc0abaecda273b7d8ed0f3a
        material: joint
    left_index_PP: &PP
      - path: assets/left/left_PP_visual.STL
        sha256: 881e6eeeaecbf0a8bd6b11fa7f41a5aa139900635fe82b765586460c9a9c1580
        material: shell
    left_index_MP: &MP
      - path: assets/left/left_MP_visual.STL
        sha256: 0e9ac7a8208ab2478cdff8ae40036b93e040a05f89ae0c43ece83a62fdf15293
        material: shell
    left_index_DP: &DP
      - path: assets/left/DP_visual_HB1_4F.STL
        sha256: 5123fd1776cfc82895f9f0b6ba4098522baaad9ebaaa3110ff1246775cfbd737
        material: shell
      - path: assets/left/elastomer_HB1_4F.STL
        sha256: 88b214c5c614b4b5f0c7cf195a90825b41e20745b1b65442854b371ff065e858
        rpy: [0, -1.5708, 1.5708]
        material: pad
    left_middle_MCP_VL: *MCP_VL
    left_middle_PP: *PP
    left_middle_MP: *MP
    left_middle_DP: *DP
    left_ring_MCP_VL: *MCP_VL
    left_ring_PP: *PP
    left_ring_MP: *MP
    left_ring_DP: *DP
    left_pinky_MC:
      - path: assets/left/left_pinky_MC_visual.STL
        sha256: d49c63f5adeca6b1f6e329d7e541b09fdc48259d88aec3ff4c5ac371648cb881
        material: shell
    left_pinky_MCP_VL: *MCP_VL
    left_pinky_PP: *PP
    left_pinky_MP: *MP
    left_pinky_DP: *DP
