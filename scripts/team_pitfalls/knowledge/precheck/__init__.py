"""Choosing what an agent is told: the pre-check with its index, and the sure signs."""
