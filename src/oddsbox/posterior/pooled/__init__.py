"""Posteriors from several tables whose log odds ratios are normal, with a mean μ and an sd τ."""
