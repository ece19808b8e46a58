"""The parts that clients are built from. Each has one job, with defaults that suit most clients."""
