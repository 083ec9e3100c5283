"""Lessons in the files that agents load at every start, such as AGENTS.md."""
