"""Lessons written out as files, for agents that have no hooks."""
