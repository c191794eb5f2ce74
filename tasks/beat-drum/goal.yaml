version: 1
all:
  - {type: carried, object: stick}
  - {type: struck, object: drum, part: head, by: stick, times: 3}
  - {type: touched, object: drum, by: robot, never: true}
  - {type: unmoved, object: drum}
  - type: in_order
    object: stick
    events: [{event: taken}, {event: touched, by: drum}, {event: released}]
  - {type: set_down, object: stick, max_drop: 0.02}
  - {type: released, object: stick}
  - {type: at_rest, object: stick}
