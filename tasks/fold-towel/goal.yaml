version: 1
all:
  - {type: pinched, object: towel, arms: [2, 1]}
  - {type: released, object: towel}
  - {type: folded, object: towel, into: quarters}
  - {type: flat, object: towel}
