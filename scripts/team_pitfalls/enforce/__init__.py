"""Holding a project to its checks: shell lines, files, commits and pushes."""
