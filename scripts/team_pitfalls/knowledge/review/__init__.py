"""The review after a task: the agent's closing line, and a guess at what was a correction."""
