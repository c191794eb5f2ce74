version: 1
all:
  - {type: untaken, object: cup_c}
  - {type: carried, object: cup_b}
  - {type: carried, object: cup_a}
  - {type: set_down, object: cup_b}
  - {type: set_down, object: cup_a}
  - {type: released, object: cup_b}
  - {type: released, object: cup_a}
  - {type: inside, object: cup_b, container: cup_c, max_height: 0.006}
  - {type: inside, object: cup_a, container: cup_b, max_height: 0.006}
  - {type: upright, object: cup_a}
  - {type: upright, object: cup_c}
  - {type: at_rest, object: cup_a}
  - {type: unmoved, object: cup_c, max_shift: 0.015}
