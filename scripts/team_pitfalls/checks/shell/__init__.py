"""A bash line in; the commands that it runs and the files that it writes out."""
