"""Setting coding agents up: what `hardwon init` writes into their settings, and takes out again."""
