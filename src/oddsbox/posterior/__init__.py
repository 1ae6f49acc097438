"""Exact posteriors for a batch of precise priors: arrays in, arrays out."""
