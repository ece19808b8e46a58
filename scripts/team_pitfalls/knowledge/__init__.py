"""The knowledge base: its two layers, the one writer, the pre-check and the review."""
