"""Keeping the lessons good: the `review` command, their health, and finding missed ones."""
