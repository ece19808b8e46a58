"""A project that follows a team: joining it, and exchanging the general layer with it."""
