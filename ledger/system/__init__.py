"""What any program needs from its machine: git, files, locks, the clock, settings and errors."""
