"""The life of an episode: its start, what is captured in it, its derivation and its end."""
