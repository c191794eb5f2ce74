# DataFarm's drum beating. The stick lies beside the drum, with its tip away from the robot.
version: 1
instruction: Pick up the drumstick, beat the drum three times, and lay the stick down.
objects:
  drum: {kind: drum, at: [0.05, 0.08]}
  stick: {kind: drumstick, at: [0.02, -0.21]}
axes:
  objects:
    drum:
      size: {range: [0.85, 1.05], reason: "Small drums are from 17 to 21 cm wide, and their heads are not at one height."}
  layout:
    choices: {from the right: {}, from the left: {drum: [0.05, -0.08], stick: [0.02, 0.21]}}
    reason: Both arms should learn it.
  tempo: {range: [0.9, 1.1], reason: Strikes should be counted and not timed.}
  wording:
    reason: People ask for one thing in many ways.
    choices:
      - Pick up the drumstick, beat the drum three times, and lay the stick down.
      - Hit the drum three times with the stick, then put the stick back.
      - Take the stick, play three beats on the drum, and put it down.
