"""The pure core: records, the rule table, derivation and the fold. It touches no disk."""
