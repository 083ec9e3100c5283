"""`hardwon hook`: agents as rows of a table, over one shared flow. Standard library only."""
