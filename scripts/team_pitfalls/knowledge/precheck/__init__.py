"""Choosing what an agent is told: ranking and the pre-check."""
