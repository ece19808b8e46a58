"""The agent clients, a file each."""
