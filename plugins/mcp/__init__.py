"""Tools that live on an MCP server. Importing this package does not import the MCP SDK."""

from plugins.mcp.config import Server

__all__ = ["Server"]
