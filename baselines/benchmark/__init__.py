"""The benchmark: planning an experiment, training on its folds, and the table of scores."""
