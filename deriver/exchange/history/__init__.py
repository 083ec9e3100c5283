"""Learning traps from the shell commands in agents' past transcripts."""
