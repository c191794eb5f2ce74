# DexAgent's watering task. The faucet is bolted down, and the pot moves.
version: 1
instruction: Pull the spray head down from the faucet, hold it over the flowers, and turn the water on.
objects:
  faucet: {kind: faucet, at: [0.14, -0.08]}
  head: {kind: spray_head, docked: faucet}
  flowers: {kind: flower_pot, at: [0.02, 0.17]}
axes:
  objects:
    faucet:
      resistance: {range: [0.05, 0.12], reason: A valve stiffens as it ages.}
    flowers:
      kind:
        reason: Flowers should not be known by one colour.
        choices:
          pink flowers: {kind: flower_pot}
          white daisies: {kind: flower_pot, color: [0.96, 0.95, 0.92], flowers: 9}
          orange flowers: {kind: flower_pot, color: [0.96, 0.45, 0.08], flowers: 5}
      size: {range: [0.9, 1.1], reason: The nozzle has to be held higher over a taller plant.}
  tempo: {range: [0.9, 1.1], reason: Progress should be read from the pictures and not from the clock.}
  start_pose: {range: [0, 0.08], reason: A real arm is never left quite at home.}
  wording:
    reason: People name every step, or only the purpose.
    choices:
      - Pull the spray head down from the faucet, hold it over the flowers, and turn the water on.
      - Water the flowers.
      - Water the {flowers} with the faucet's sprayer.
