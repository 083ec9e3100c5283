"""What Claude Code keeps about a repository: its memories, and its transcripts."""
