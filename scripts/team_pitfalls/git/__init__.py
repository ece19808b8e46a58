"""The one way to ask Git anything."""
