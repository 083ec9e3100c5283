"""The terminal review: a card for each claim, and a key for each decision."""
