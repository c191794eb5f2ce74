version: 1
all:
  - {type: untaken, object: plate}
  - {type: carried, object: bread}
  - {type: set_down, object: bread, max_drop: 0.025}
  - {type: released, object: bread}
  - {type: on, object: bread, support: plate}
  - {type: upright, object: bread, max_tilt: 0.35}
  - {type: at_rest, object: bread}
  - {type: unmoved, object: plate}
