"""What an entry is, where it lives, and how it is written in Markdown."""
