"""Running checks on commits that have been made."""
