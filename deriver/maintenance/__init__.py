"""Looking after a store: `check`, `doctor`, `purge`, and the data of the report."""
