"""The reply to each event of a client."""
