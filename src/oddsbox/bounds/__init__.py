"""From a set of priors to lower and upper values, whatever the family."""
