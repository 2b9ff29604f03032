"""Sayso as an MCP server."""
