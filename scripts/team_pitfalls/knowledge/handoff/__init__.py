"""SESSION-HANDOFF.md, which carries one task from a conversation to the next."""
