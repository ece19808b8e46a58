"""Reading: the cache, ranking, the pre-check and the handoff."""
