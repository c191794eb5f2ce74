"""From the files of a description to a `Description`: what they say, with nothing guessed yet."""
