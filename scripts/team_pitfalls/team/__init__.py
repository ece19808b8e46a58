"""Sharing through Git: merge, diff, sync and propose."""
