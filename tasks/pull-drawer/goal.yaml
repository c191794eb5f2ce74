version: 1
all:
  - {type: part_reached, object: cabinet, part: drawer, at_least: 0.08}
  - {type: carried, object: block}
  - {type: set_down, object: block}
  - {type: released, object: block}
  - {type: inside, object: block, container: cabinet}
  - {type: part_at, object: cabinet, part: drawer, at_most: 0.005}
  - {type: part_at, object: cabinet, part: drawer_2, at_most: 0.005}
  - {type: released, object: cabinet}
  - {type: at_rest, object: block}
  - {type: unmoved, object: cabinet}
