"""Review: deciding what is wanted, by adding verdict files."""
