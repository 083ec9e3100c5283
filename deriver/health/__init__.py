"""`check` and `doctor`: finding what is wrong, each with its remedy."""
