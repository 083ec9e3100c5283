"""Traps: usage errors that agents keep making, told from a command and its output. All pure."""
