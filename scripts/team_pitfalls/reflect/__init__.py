"""Looking back: the review, the status, and lessons from conversations and documents."""
