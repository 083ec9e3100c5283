"""The tracked files under `.hardwon/`: what they hold, and how they are written and read."""
