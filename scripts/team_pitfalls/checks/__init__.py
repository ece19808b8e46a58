"""The checks that an entry can carry: one module for each kind."""
