"""Several tables pooled: strata, or the studies of a meta-analysis."""
