"""Changing lessons: plans, the one writer, lint, promotion, and what counts as loosening."""
