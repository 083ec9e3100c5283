"""`hardwon hook`: it translates agents' payloads and answers. Standard library only."""
