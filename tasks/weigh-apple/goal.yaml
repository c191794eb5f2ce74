version: 1
all:
  - {type: untaken, object: scale}
  - {type: carried, object: apple}
  - {type: set_down, object: apple, max_drop: 0.015}
  - {type: released, object: apple}
  - {type: on, object: apple, support: scale, part: platform}
  - {type: at_rest, object: apple}
  - {type: reads, object: scale, load: apple}
  - {type: unmoved, object: scale}
