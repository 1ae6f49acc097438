"""Counts with their labels: one table, many, and records to tabulate. It knows nothing of priors or files."""
