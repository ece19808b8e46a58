"""Meeting agents: their clients, the hook, setting it up, and files for those with none."""
