"""Lessons that name a file, target or script which the project has lost."""
