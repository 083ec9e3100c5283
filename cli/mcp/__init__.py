"""The MCP server. Only its modules need the `mcp` extra."""

MISSING = "the MCP server needs the `mcp` extra"
HOW_TO_INSTALL = "in hardwon's clone, run: pipx install --force '.[mcp]'"
