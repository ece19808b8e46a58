"""A Git repository of the lessons that a team's coding agents keep forgetting."""
