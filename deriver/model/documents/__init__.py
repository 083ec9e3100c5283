"""The tracked files under `.hardwon/`: what they hold, and how they are written and read."""

from hardwon.ledger import STORE

CANDIDATES = f"{STORE}/candidates"
VERDICTS = f"{STORE}/verdicts"
STORES = f"{STORE}/stores"
USAGE = f"{STORE}/usage"
