"""A Git repository of the lessons that a team's coding agents keep forgetting."""

__version__ = "0.4.0"
