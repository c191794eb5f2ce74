# The water is on from 17.5°, which is 0.3055 radians.
version: 1
all:
  - {type: carried, object: head}
  - {type: part_at, object: faucet, part: lever, at_least: 0.3055}
  - type: over
    object: head
    part: nozzle
    target: flowers
    seconds: 2
    max_tilt: 0.35
    whenever: {object: faucet, part: lever, at_least: 0.3055}
  - {type: still_held, object: head}
  - {type: still_held, object: faucet, part: lever}
  - {type: upright, object: flowers}
  - {type: unmoved, object: flowers}
