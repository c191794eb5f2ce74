version: 1
all:
  - {type: part_reached, object: pink, part: cap, at_least: 0.005}
  - {type: part_reached, object: blue, part: cap, at_least: 0.005}
  - {type: part_reached, object: green, part: cap, at_least: 0.005}
  - {type: unmoved, object: pink}
  - {type: unmoved, object: blue}
  - {type: unmoved, object: green}
