"""What is asked of data under a set of priors. It knows nothing of quadrature or wording."""
