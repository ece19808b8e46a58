"""Lessons for agents that have no hooks."""
