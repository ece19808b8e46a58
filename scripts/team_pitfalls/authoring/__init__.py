"""Writing: the one writer, and lint."""
