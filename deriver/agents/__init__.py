"""An agent's session as an episode. Hooks call this, so it needs only the standard library."""
