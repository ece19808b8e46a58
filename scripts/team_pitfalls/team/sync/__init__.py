"""Exchanging lessons with the team's repository: `sync` and `propose`."""
