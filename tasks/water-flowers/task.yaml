# DexAgent's watering task.
version: 1
instruction: Pull the spray head down from the faucet, hold it over the flowers, and turn the water on.
objects:
  faucet: {kind: faucet, at: [0.14, -0.03]}
  head: {kind: spray_head, docked: faucet}
  flowers: {kind: flower_pot, at: [0.02, 0.16]}
