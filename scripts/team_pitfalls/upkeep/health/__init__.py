"""`status`: what needs attention, names that are gone, and whether the checks help."""
