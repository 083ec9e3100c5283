"""What happened: events, episodes, the durable append, and the rules for what may be written."""

VERSION = "0.3.0"

FORMAT = 1
"""The version of ledger lines and records that this release writes, and the newest it reads."""

STORE = ".hardwon"
"""The tracked folder, at the root of the work tree."""
