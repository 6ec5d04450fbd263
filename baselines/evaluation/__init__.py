"""From systems to scores: training on folds, reading users' systems, the checks and the audit."""
