"""The kinds of check that a lesson can carry, and running them."""
