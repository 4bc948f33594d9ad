"""The Model Context Protocol, for assistants. It needs the optional `mcp` extra."""
