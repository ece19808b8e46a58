"""Enforcing a project's checks on shell lines, files, commits and pushes."""
