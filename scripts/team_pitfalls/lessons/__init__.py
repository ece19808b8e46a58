"""What a lesson is: its fields, its key, and the file that it belongs in."""
