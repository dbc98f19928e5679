"""The defaults of the tools, which the peers follow."""

LENGTH, THRESHOLD, MIN_OCCURRENCES, MIN_SIZE = 5, 0.5, 2, 2
