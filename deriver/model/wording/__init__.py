"""Comparing texts by their words."""
