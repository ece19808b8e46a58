"""The agent clients, a file each. The gate loads them, so they import nothing slow."""
