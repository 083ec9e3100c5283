"""Keeping the store small, on evidence of use. Every decision is the user's."""
