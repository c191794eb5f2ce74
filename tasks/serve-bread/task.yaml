# DexAgent's serving of bread. The bread is soft: fingers sink in, and the depth is recorded.
version: 1
instruction: Put the bread on the plate.
objects:
  bread: {kind: roll, at: [-0.02, -0.2]}
  plate: {kind: plate, at: [0, 0.01]}
axes:
  objects:
    bread:
      kind:
        reason: Bread comes in many shapes and crusts, and each needs its own pinch.
        choices:
          roll: {kind: roll}
          bun: {kind: bun}
          croissant: {kind: croissant}
          piece of baguette: {kind: baguette}
          loaf: {kind: loaf}
      softness: {choices: [0.4, 0.7, 0.9], reason: Fresh bread gives more under a finger than yesterday's.}
    plate:
      kind:
        reason: A plate should be known by its well and rim, and not by one outline or glaze.
        choices:
          round plate: {kind: plate}
          square plate: {kind: square_plate}
  table_height: {range: [-0.04, 0.04], reason: A robot that stands beside its table meets tables of other heights.}
  lift: {range: [0.07, 0.14], reason: People lift to different heights before they carry.}
  wording:
    choices: [Put the bread on the plate., "Put the {bread} on the plate.", "Serve the {bread} on the {plate}."]
    reason: People name a thing by its kind or by its shape.
