"""Improving the knowledge base: sources, findings, promotion and export."""
