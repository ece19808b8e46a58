"""Lessons as Markdown, as indexes and as JSON Schemas."""
