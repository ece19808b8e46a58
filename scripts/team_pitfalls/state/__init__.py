"""All that we keep on this machine, outside the lessons themselves."""
