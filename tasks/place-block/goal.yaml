version: 1
all:
  - {type: untaken, object: bowl}
  - {type: carried, object: block}
  - {type: set_down, object: block}
  - {type: released, object: block}
  - {type: inside, object: block, container: bowl}
  - {type: at_rest, object: block}
  - {type: upright, object: bowl}
  - {type: unmoved, object: bowl}
