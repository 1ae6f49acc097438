"""Batched numerical methods that check their own error. They know nothing of tables or priors."""
