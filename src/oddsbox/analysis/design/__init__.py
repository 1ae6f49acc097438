"""A trial before its data: the chance of each verdict, and the size that it needs."""
