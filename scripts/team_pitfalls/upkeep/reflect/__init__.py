"""`reflect`: from conversations, documents and review comments to a brief."""
