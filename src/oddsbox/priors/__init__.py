"""What is assumed: sets of priors, their members, and where in them the bounds can lie."""
