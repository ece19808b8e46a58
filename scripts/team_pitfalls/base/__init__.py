"""What any part may need: refusals, files, text and patterns."""
