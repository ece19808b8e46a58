"""What a tool call really changed, and which of that was its own work."""
