"""Bringing lessons in from other tools: a reader for each format, and one pipeline."""
