"""One module for each of `rigfarm.model.goal`, which registers its predicates with `evaluate`."""
